#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "daemon/supervisor/child.h"
#include "daemon/supervisor/site.h"

namespace headrace::daemon {

struct PreviewLimits {
  std::chrono::seconds time{30};       // For one request.
  std::chrono::seconds idle{15 * 60};  // After which a session expires.
  std::uint64_t memory_megabytes = 2000;
  std::size_t sessions = 16;
};

// Each session has a worker that holds its pinned sample. Safe on many threads; methods return
// JSON, and throw `ApiError`.
class PreviewSessions {
 public:
  PreviewSessions(const Site& site, PreviewLimits limits);

  std::string create(const Json& request);
  // What `request` leaves out stays as it was.
  std::string update(const std::string& id, const Json& request);
  // `kind` is "page", "evaluate" or "capture".
  std::string ask(const std::string& id, const std::string& kind, const Json& request);
  void remove(const std::string& id);
  void remove_all();

 private:
  using Clock = std::chrono::steady_clock;

  struct Session {
    std::mutex mutex;
    Json settings;
    std::shared_ptr<Child> worker;  // Made again if a script has killed it.
    std::uint64_t requests = 0;
    std::uint64_t answered = 0;
    bool is_closed = false;
    Clock::time_point used;  // Guarded by the table's mutex.
  };

  std::shared_ptr<Session> find(const std::string& id);
  std::string await(Child& worker, std::uint64_t request) const;

  const Site& site_;
  const PreviewLimits limits_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Session>> sessions_;
  std::jthread sweeper_;
};

}  // namespace headrace::daemon
