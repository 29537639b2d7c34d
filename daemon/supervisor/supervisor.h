#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "daemon/supervisor/supervised.h"

namespace headrace::daemon {

// Keeps one `Supervised` for each file in the pipelines folder. Safe on many threads.
class Supervisor {
 public:
  explicit Supervisor(const Site& site);
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  ~Supervisor();

  // By name.
  std::vector<std::shared_ptr<Supervised>> all();
  // Throws `ApiError`.
  std::shared_ptr<Supervised> find(const std::string& name);
  // `revision` is that of the content being replaced, or empty for a new file. Throws `ApiError`.
  void save(const std::string& name, const std::string& source, const std::string& revision);

  // Has every worker take a last checkpoint, all at once.
  void begin_shutdown();

 private:
  using Stamp = std::pair<std::filesystem::file_time_type, std::uintmax_t>;

  struct Entry {
    std::shared_ptr<Supervised> pipeline;
    Stamp loaded;
    Stamp seen;
  };

  Stamp stamp_of(const std::string& name) const;
  Entry& entry_of(const std::string& name);
  void add_new_files();
  void follow_changes();

  const Site& site_;
  std::mutex mutex_;
  std::map<std::string, Entry> entries_;
  bool leaving_ = false;
  std::jthread watcher_;
  std::jthread sender_;
};

// Calls `action` at this interval until a stop is requested.
void repeat(const std::stop_token& leaving, std::chrono::milliseconds interval,
            const std::function<void()>& action);

}  // namespace headrace::daemon
