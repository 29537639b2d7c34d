// A supervised pipeline's life: starting, stopping, retrying and taking over changes.
#include "daemon/supervisor/supervised.h"

#include <fmt/format.h>

#include "daemon/protocol/api_error.h"
#include "expr/secrets.h"
#include "runtime/execution/reset.h"
#include "runtime/execution/run.h"
#include "runtime/pipeline/reference.h"

namespace headrace::daemon {
namespace {

using namespace std::chrono_literals;

constexpr auto kStopPatience = 20s;
constexpr auto kSaveRetry = 1s;
constexpr auto kFirstRetry = 250ms;
// A pause ends soon after its cause does; a failure that needs a person is tried less often.
constexpr auto kLongestPause = 5s;
constexpr auto kLongestRetry = 60s;

}  // namespace

Supervised::Supervised(const Site& site, std::string name)
    : site_(site), name_(std::move(name)), log_(name_) {
  try {
    record_ = PipelineRecord::load(site_.state() / name_);
    if (record_.wanted) resume();
    if (!record_.wanted && !record_.history.empty()) recall();
  } catch (const std::exception& error) {
    record_.wanted = false;
    set_state("failed", error.what());
  }
  reload();
  thread_ = std::jthread([this] { supervise(); });
}

Supervised::~Supervised() { begin_shutdown(); }

std::string Supervised::read_source() const {
  try {
    return read_file(site_.file_of(name_), Document::kMaxBytes + 1);
  } catch (const std::system_error& error) {
    throw ApiError(ApiError::NotFound, error.what());
  }
}

Pipeline Supervised::load(const std::string& source, const Parameters& parameters) const {
  Pipeline pipeline = load_pipeline(source, site_.options_for(name_, source, parameters));
  if (pipeline.problems.empty()) return pipeline;
  const Diagnostic& first = pipeline.problems[0];
  throw ApiError(
      ApiError::Invalid,
      fmt::format("{}.yaml:{}:{}: {}", name_, first.place.line, first.place.column, first.message),
      validation_json(pipeline));
}

void Supervised::accept(const std::string& source, const Pipeline& pipeline) {
  if (record_.source != source) {
    record_.source = source;
    try_to_save();  // At once, or a restart with a faulty file would fall back to an older one.
  }
  title_ = hide_secrets(pipeline.title);
  supervision_ = pipeline.supervision;
  refused_ = nullptr;
}

void Supervised::resume() {
  try {
    const std::string source = read_source();
    accept(source, load(source, record_.parameters));
  } catch (const ApiError&) {
    accept(record_.source, load(record_.source, record_.parameters));
  }
  plan_next_run();
}

// For a pipeline that was not running: how it ended, and the webhooks that its alerts may await.
void Supervised::recall() {
  const Json& last = record_.history[0];
  if (last.at("mode") != "replay" && last.at("outcome") != "stopped") {
    state_ = last.at("outcome") == "finished" ? "finished" : "failed";
    reason_ = last.value("reason", "");
  }
  if (record_.alerts.empty()) return;
  supervision_ =
      load_pipeline(record_.source, site_.options_for(name_, record_.source, record_.parameters))
          .supervision;
}

std::string Supervised::current_mode() const {
  return !record_.mode.empty() ? record_.mode : supervision_.follow ? "follow" : "once";
}

bool Supervised::is_scheduled() const { return supervision_.schedule && record_.mode.empty(); }

void Supervised::set_state(std::string state, std::string reason) {
  if (state != state_ || reason != reason_) {
    const Level level = reason.empty()      ? Level::Info
                        : state == "failed" ? Level::Error
                                            : Level::Warning;
    if (state != "starting")
      log_.add(level, "", reason.empty() ? state : fmt::format("{}: {}", state, reason));
  }
  state_ = std::move(state);
  reason_ = std::move(reason);
  changed_.notify_all();
}

// The disk may be full, which is no reason to stop supervising.
void Supervised::try_to_save() {
  try {
    record_.save(site_.state() / name_);
    record_unsaved_ = false;
  } catch (const std::system_error& error) {
    if (!std::exchange(record_unsaved_, true)) log_.add(Level::Warning, "", error.what());
    changed_.notify_all();
  }
}

void Supervised::plan_next_run() {
  in_doubt_ = false;
  const bool waits = is_scheduled() && !record_.under_way;
  due_ = waits ? absl::ToChronoTime(supervision_.schedule->next_after(absl::Now())) : Clock::now();
  set_state(waits ? "scheduled" : "starting");
}

void Supervised::start(const std::string& mode, const Parameters& parameters) {
  Lock lock(mutex_);
  changed_.wait(lock, [&] { return state_ != "stopping"; });
  if (record_.wanted) {
    const bool extra_run = mode == "once" && is_scheduled();
    if ((!parameters.empty() && parameters != record_.parameters) ||
        (!mode.empty() && mode != current_mode())) {
      throw ApiError(ApiError::Conflict,
                     "it was started with other parameters or in another mode; stop it first");
    }
    if (child_ || (state_ == "scheduled" && !extra_run)) return;
    due_ = Clock::now();
    set_state("starting");
  } else {
    const std::string source = read_source();
    const Pipeline pipeline = load(source, parameters);
    PipelineRecord started{true, mode, parameters, source, record_.history, record_.alerts};
    started.save(site_.state() / name_);
    record_ = std::move(started);
    accept(source, pipeline);
    failures_ = {};
    plan_next_run();
  }
  changed_.wait_for(lock, 5s, [&] { return state_ != "starting"; });
}

void Supervised::stop() {
  Lock lock(mutex_);
  if (!record_.wanted && !child_) return;
  record_.wanted = false;
  refused_ = nullptr;
  try_to_save();
  set_state(child_ ? "stopping" : "stopped");
  changed_.wait(lock, [&] { return state_ != "stopping"; });
}

void Supervised::begin_shutdown() {
  const Lock lock(mutex_);
  leaving_ = true;
  changed_.notify_all();
}

bool Supervised::is_active() {
  const Lock lock(mutex_);
  return record_.wanted || child_ || replay_wanted_;
}

Json Supervised::replay() {
  Lock lock(mutex_);
  if (replay_wanted_) throw ApiError(ApiError::Conflict, "a replay is under way");
  const std::string source = read_source();
  accept(source, load(source, record_.parameters));
  replay_wanted_ = true;
  changed_.notify_all();
  changed_.wait(lock, [&] { return !replay_wanted_ || leaving_; });
  if (replay_wanted_) throw ApiError(ApiError::Unavailable, "the daemon is shutting down");
  return replay_result_;
}

std::vector<std::string> Supervised::reset(const std::vector<std::string>& globs) {
  const Lock lock(mutex_);
  if (record_.wanted || child_)
    throw ApiError(ApiError::Conflict, "stop the pipeline before resetting it");
  if (!globs.empty()) return reset_files(load(read_source(), record_.parameters), globs);
  try {
    reset_state(site_.state_of(name_), FileSystem::real());
  } catch (const WouldLoseRecords& refusal) {
    throw ApiError(ApiError::Conflict, refusal.what());
  }
  notices_.clear();
  log_.add(Level::Info, "", "reset: the next run reads everything again");
  set_state("stopped");
  return {};
}

void Supervised::reload() {
  const Lock lock(mutex_);
  try {
    const std::string source = read_source();
    if (!record_.wanted) {
      std::vector<Diagnostic> ignored;
      const Document document(source, ignored);
      const Node* title = document.root().find("title");
      title_ = title != nullptr ? title->text : "";
      return;
    }
    const bool is_same = runs_the_same(source, record_.source);
    accept(source, load(source, record_.parameters));
    if (is_same) return;
    log_.add(Level::Info, "", "the changed file is taken over");
    failures_ = {};
    restart_wanted_ = child_ != nullptr;
    if (!child_) plan_next_run();
    changed_.notify_all();
  } catch (const ApiError& error) {
    if (!record_.wanted || refused_ == error.body) return;
    refused_ = error.body;
    log_.add(Level::Error, "",
             fmt::format("the changed file is refused, and the old one goes on: {}", error.what()));
  }
}

void Supervised::supervise() {
  Lock lock(mutex_);
  while (!leaving_) {
    if (replay_wanted_) {
      replay_result_ = run_worker("replay", lock);
      replay_wanted_ = false;
      if (record_.wanted) plan_next_run();
      if (!record_.wanted) set_state("stopped");
    } else if (record_.wanted && Clock::now() >= due_) {
      if (is_scheduled() && !std::exchange(record_.under_way, true)) try_to_save();
      plan_after(run_worker(current_mode(), lock));
    } else {
      // Not for long at a time: the clock may be set, and the disk may have room again.
      const Clock::time_point soon = Clock::now() + 10s;
      changed_.wait_until(lock, record_.wanted ? std::min(due_, soon) : soon);
      if (!record_unsaved_) continue;
    }
    try_to_save();
  }
}

// Returns the entry for the history, with `may_pass` and `killed`.
Json Supervised::run_worker(const std::string& mode, Lock& lock) {
  Json run{{"started", timestamp()}, {"ended", ""}, {"mode", mode}, {"outcome", "failed"}};
  notices_.clear();
  restart_wanted_ = false;
  const auto has_exited = [&] { return notices_.contains("exit"); };
  try {
    Json request = worker_request(record_.source,
                                  site_.options_for(name_, record_.source, record_.parameters));
    request["mode"] = mode;
    request["raised"] = Json::array();
    for (const Json& alert : record_.alerts) request["raised"].push_back(alert.at("rule"));
    child_ = std::make_shared<Child>(name_, [this](const Message& message) { on_notice(message); });
    child_->notify("run", request);
    if (mode == "replay") set_state("replaying");

    const auto is_over = [&] {
      const bool makes_way = mode != "replay" && (restart_wanted_ || replay_wanted_);
      return has_exited() || leaving_ || state_ == "stopping" || makes_way;
    };
    // A run may last for months, so what a full disk kept from being saved cannot wait for its end.
    while (!is_over()) {
      changed_.wait(lock, [&] { return is_over() || record_unsaved_; });
      if (!changed_.wait_for(lock, kSaveRetry, is_over)) try_to_save();
    }
    run["asked_to_stop"] = !has_exited();
    child_->notify("stop", {});
    if (!changed_.wait_for(lock, kStopPatience, has_exited)) child_->kill();
    changed_.wait(lock, has_exited);
    child_.reset();
    run.update(Json::parse(notices_[notices_.contains("ended") ? "ended" : "exit"]));
  } catch (const std::system_error& error) {
    run.update({{"reason", error.what()}, {"may_pass", true}});
  }
  run["ended"] = timestamp();
  Json entry;
  for (const char* key : {"started", "ended", "mode", "outcome", "reason", "read", "written",
                          "errors", "dropped", "merged", "seconds"}) {
    if (run.contains(key)) entry[key] = run[key];
  }
  record_.add_run(entry);
  return mode == "replay" ? entry : run;
}

void Supervised::on_notice(const Message& message) {
  const Json body = message.kind == "last_errors" ? Json::object() : Json::parse(message.body);
  if (!body.is_structured()) throw std::invalid_argument("a notice is an object or a list");
  if (message.kind == "log") {
    return log_.add(body.at("level"), body.value("about", ""), body.value("message", ""));
  }
  const Lock lock(mutex_);
  notices_[message.kind] = message.body;
  if (message.kind == "alert") on_alert(body);
  if (message.kind == "last_alerts") update_alerts(body);
  // After a failure, only a checkpoint that holds shows that its cause is gone.
  const bool is_under_way = message.kind == (in_doubt_ ? "healthy" : "started");
  if (is_under_way && state_ != "stopping" && state_ != "replaying") set_state("running");
  if (message.kind == "healthy") failures_ = {};
  changed_.notify_all();
}

void Supervised::plan_after(const Json& run) {
  const std::string outcome = run.at("outcome");
  const std::string reason = run.value("reason", "");
  in_doubt_ = false;
  if (!record_.wanted || leaving_) return set_state("stopped");
  if (outcome == "finished" || outcome == "incomplete") {
    failures_ = {};
    record_.under_way = false;
    if (is_scheduled()) {
      if (!reason.empty()) log_.add(Level::Warning, "", reason);
      return plan_next_run();
    }
    record_.wanted = false;
    return set_state(outcome == "finished" ? "finished" : "failed", reason);
  }
  due_ = Clock::now();
  if (outcome == "stopped" || run.value("asked_to_stop", false)) return set_state("starting");

  const bool may_pass = run.value("may_pass", false);
  const bool is_brief = may_pass || run.value("killed", false);
  const int in_a_row = ++(is_brief ? failures_.outside : failures_.own);
  if (!is_brief && in_a_row > supervision_.max_retries) {
    record_.under_way = false;
    if (is_scheduled()) {
      log_.add(Level::Error, "", fmt::format("this run is given up: {}", reason));
      failures_ = {};
      return plan_next_run();
    }
    record_.wanted = false;
    return set_state("failed", reason);
  }
  due_ += std::min<Clock::duration>(kFirstRetry * (1 << std::min(in_a_row - 1, 10)),
                                    is_brief ? kLongestPause : kLongestRetry);
  in_doubt_ = !run.value("killed", false);
  set_state(may_pass ? "paused" : "retrying", reason);
}

}  // namespace headrace::daemon
