#include "runtime/files/early_sync.h"

#include <fcntl.h>

#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>

#include "runtime/files/descriptor.h"

namespace headrace {
namespace {

class Syncer {
 public:
  void add(const std::filesystem::path& path) {
    const std::lock_guard lock(mutex_);
    waiting_.insert(path);
    added_.notify_one();
  }

 private:
  void work(const std::stop_token& leaving) {
    std::unique_lock lock(mutex_);
    while (added_.wait(lock, leaving, [&] { return !waiting_.empty(); })) {
      const std::set<std::filesystem::path> paths = std::exchange(waiting_, {});
      lock.unlock();
      for (const std::filesystem::path& path : paths) {
        const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
        if (file) ::fdatasync(file.get());
      }
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any added_;
  std::set<std::filesystem::path> waiting_;
  std::jthread thread_{[this](const std::stop_token& leaving) { work(leaving); }};
};

}  // namespace

void sync_early(const std::filesystem::path& path) {
  static Syncer syncer;
  syncer.add(path);
}

}  // namespace headrace
