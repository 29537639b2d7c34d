#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>

#include "daemon/supervisor/child.h"
#include "daemon/supervisor/log_book.h"
#include "daemon/supervisor/pipeline_record.h"
#include "runtime/pipeline/queries.h"

namespace headrace::daemon {

// An alert that a webhook has yet to receive.
struct Delivery {
  std::string rule;
  std::size_t index;
  Webhook webhook;
  Json payload;
};

// One pipeline under the daemon. A thread of its own starts its worker, and decides what follows
// when that ends. Safe on many threads; methods throw `ApiError`.
class Supervised {
 public:
  Supervised(const Site& site, std::string name);
  Supervised(const Supervised&) = delete;
  Supervised& operator=(const Supervised&) = delete;
  ~Supervised();

  // Control, in supervised.cpp. `mode` is "follow", "once" or empty.
  void start(const std::string& mode, const Parameters& parameters);
  void stop();
  // Returns the run's counts. A running pipeline makes way for it, and then goes on.
  Json replay();
  // Everything, or the files that match. Returns those.
  std::vector<std::string> reset(const std::vector<std::string>& globs);
  // Takes over the file's present content, if it is valid.
  void reload();
  // Stops the worker, but remembers to resume. The destructor waits for it.
  void begin_shutdown();
  bool is_active();

  // Observation, in supervised_views.cpp.
  Json status();
  Json history();
  Json metrics();
  std::string recent_errors();
  // Records that cross `link`, or with no link a snapshot, as a JSON array.
  std::string tap(const std::optional<std::string>& link, std::size_t limit,
                  std::chrono::milliseconds wait);
  Json alerts();  // For `dump_exact`.
  void dismiss(const std::string& rule);
  std::vector<Delivery> unsent_alerts();
  void mark_sent(const Delivery& delivery);
  // Those of the source that runs, or else of the file, with the parameters of the last start.
  Queries queries();
  LogBook& log_book() { return log_; }
  const std::string& name() const { return name_; }

 private:
  using Clock = std::chrono::system_clock;
  using Lock = std::unique_lock<std::mutex>;

  Pipeline load(const std::string& source, const Parameters& parameters) const;
  std::string read_source() const;
  void accept(const std::string& source, const Pipeline& pipeline);
  void resume();
  void recall();
  void supervise();
  Json run_worker(const std::string& mode, Lock& lock);
  void on_notice(const Message& message);
  void plan_after(const Json& run);
  void plan_next_run();
  void set_state(std::string state, std::string reason = {});
  void try_to_save();
  std::string current_mode() const;
  bool is_scheduled() const;

  std::shared_ptr<Child> running_child();
  std::string ask_or_recall(const std::string& kind);
  Queries load_queries(const std::string& source) const;
  void on_alert(const Json& alert);
  void update_alerts(const Json& live);

  const Site& site_;
  const std::string name_;
  LogBook log_;

  std::mutex mutex_;
  std::condition_variable changed_;
  PipelineRecord record_;
  bool record_unsaved_ = false;
  std::string title_;
  Supervision supervision_;
  Json refused_;  // The problems of a file that was not taken over.

  // They hold connections, so they are kept until what they were loaded from changes.
  struct {
    std::string source;
    Parameters parameters;
    Queries queries;
  } published_;

  std::string state_ = "stopped";
  std::string reason_;
  Clock::time_point due_;
  struct {
    int own = 0;      // Only these count against `max_retries`.
    int outside = 0;  // Kills, and faults of a disk or server.
  } failures_;
  bool in_doubt_ = false;  // The last run failed, and its cause may still be there.
  bool leaving_ = false;
  bool restart_wanted_ = false;
  bool replay_wanted_ = false;
  Json replay_result_;

  std::shared_ptr<Child> child_;
  std::map<std::string, std::string> notices_;  // The latest worker's last of each kind.
  std::jthread thread_;
};

}  // namespace headrace::daemon
