#include "runtime/files/early_sync.h"

#include <fcntl.h>

#include <condition_variable>
#include <map>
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
    changed_.notify_all();
    if (!thread_.joinable())
      thread_ = std::jthread([this](const std::stop_token& leaving) { work(leaving); });
  }

  int finish(const std::filesystem::path& path) {
    std::unique_lock lock(mutex_);
    waiting_.erase(path);
    changed_.wait(lock, [&] { return syncing_ != path; });
    const auto failure = failures_.extract(path);
    return failure ? failure.mapped() : 0;
  }

 private:
  void work(const std::stop_token& leaving) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, leaving, [&] { return !waiting_.empty(); })) {
      syncing_ = waiting_.extract(waiting_.begin()).value();
      const Descriptor file(::open(syncing_.c_str(), O_RDONLY | O_CLOEXEC));
      lock.unlock();
      const int error = file && ::fdatasync(file.get()) != 0 ? errno : 0;
      lock.lock();
      if (error != 0) failures_[syncing_] = error;
      syncing_.clear();
      changed_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::set<std::filesystem::path> waiting_;
  std::filesystem::path syncing_;
  std::map<std::filesystem::path, int> failures_;
  std::jthread thread_;
};

Syncer& the_syncer() {
  static Syncer syncer;
  return syncer;
}

}  // namespace

void sync_early(const std::filesystem::path& path) { the_syncer().add(path); }

int finish_early_sync(const std::filesystem::path& path) { return the_syncer().finish(path); }

}  // namespace headrace
