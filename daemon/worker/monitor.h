#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <set>

#include "daemon/protocol/channel.h"
#include "daemon/worker/meters.h"
#include "runtime/execution/run.h"

namespace headrace::daemon {

// Watches a worker's run, and answers the daemon's questions about it from another thread.
class Monitor final : public Observer {
 public:
  static constexpr std::size_t kRecentErrors = 100;

  // `raised` names the rules whose alerts the daemon already holds.
  Monitor(const Pipeline& pipeline, Channel& channel, std::set<std::string> raised);

  void started(Flow& flow) override;
  void before(Job& job) override;
  void after(Job& job, const Summary& summary, Flow& flow) override;

  // Returns JSON. Throws `ApiError`.
  std::string answer(const std::string& kind, const Json& request);

 private:
  using Clock = std::chrono::steady_clock;

  // Someone waits for records on a link, or with no port, for a snapshot of a batch.
  struct Tap {
    std::optional<std::size_t> port;
    std::size_t limit;
    Clock::time_point expires;
    std::vector<std::string> found;

    bool is_full() const { return found.size() >= (port ? limit : 1); }
  };

  void report_health(const Job& job, const Summary& summary);
  void keep_errors(const Job& job);
  void apply_dismissals();
  void follow_alerts(Flow& flow);
  void feed(Tap& tap, Job& job, const Redactor& redactor) const;
  std::string open_tap(const Json& request);
  std::string drain_tap(const Json& request);

  const Pipeline& pipeline_;
  Channel& channel_;

  std::mutex mutex_;
  Flow* flow_ = nullptr;  // Only for calls from the run, which it does not outlive.
  std::size_t jobs_under_way_ = 0;
  Meters meters_;
  bool healthy_ = false;
  std::deque<std::string> errors_;
  std::map<std::string, RuleStatus> alerts_;
  std::set<std::string> reported_;
  std::set<std::string> dismissed_;
  std::map<std::uint64_t, Tap> taps_;
  std::uint64_t taps_opened_ = 0;
};

}  // namespace headrace::daemon
