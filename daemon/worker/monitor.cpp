#include "daemon/worker/monitor.h"

#include <fmt/format.h>

#include "daemon/protocol/api_error.h"
#include "formats/json/json_text.h"
#include "runtime/pipeline/links.h"
#include "runtime/preview/trace.h"

namespace headrace::daemon {
namespace {

// Of recent error records, however large each is.
constexpr std::size_t kMostErrorBytes = 8'000'000;

}  // namespace

Monitor::Monitor(const Pipeline& pipeline, Channel& channel, std::set<std::string> raised)
    : pipeline_(pipeline), channel_(channel), meters_(pipeline), reported_(std::move(raised)) {}

void Monitor::started(Flow& flow) {
  const std::lock_guard lock(mutex_);
  flow_ = &flow;
  for (RuleWatch& watch : flow.watches()) {
    if (reported_.contains(watch.rule().name)) watch.start_raised();
  }
  channel_.send({"started", 0, "{}"});
}

void Monitor::before(Job& job) {
  const std::lock_guard lock(mutex_);
  // While no job is under way, no other thread uses the rules; else `after` comes in time.
  if (jobs_under_way_++ == 0) apply_dismissals();
  std::erase_if(taps_, [&](const auto& entry) { return entry.second.expires < job.read_at; });
  job.keep_lanes =
      std::ranges::any_of(taps_, [](const auto& entry) { return !entry.second.is_full(); });
}

void Monitor::after(Job& job, const Summary& summary, Flow& flow) {
  const std::lock_guard lock(mutex_);
  meters_.add(job, summary);
  report_health(job, summary);
  keep_errors(job);
  --jobs_under_way_;
  apply_dismissals();
  follow_alerts(flow);
  for (auto& [id, tap] : taps_) {
    if (job.keep_lanes && !tap.is_full()) feed(tap, job, flow.redactor());
  }
}

// Once records are committed, or there are none to read.
void Monitor::report_health(const Job& job, const Summary& summary) {
  const bool is_caught_up = summary.progress.bytes_read >= summary.progress.bytes_known;
  if (healthy_ || !job.checkpoint || (summary.stages[0].in == 0 && !is_caught_up)) return;
  healthy_ = true;
  channel_.send({"healthy", 0, "{}"});
}

void Monitor::keep_errors(const Job& job) {
  const std::span<const Record> errors = job.stages[pipeline_.error_stage()].input;
  if (errors.empty()) return;
  for (const Record& error : errors.last(std::min(errors.size(), kRecentErrors))) {
    errors_.push_front(to_json(error.root));
  }
  std::size_t kept = 0;
  for (std::size_t bytes = 0;
       kept < std::min(errors_.size(), kRecentErrors) && bytes < kMostErrorBytes;) {
    bytes += errors_[kept++].size();
  }
  errors_.resize(kept);
}

void Monitor::apply_dismissals() {
  for (RuleWatch& watch : flow_->watches()) {
    const std::string& rule = watch.rule().name;
    if (dismissed_.erase(rule) == 0) continue;
    watch.dismiss();
    reported_.erase(rule);
    alerts_.erase(rule);
  }
}

void Monitor::follow_alerts(Flow& flow) {
  for (RuleWatch& watch : flow.watches()) {
    const RuleStatus& status = watch.status();
    if (!status.raised) continue;
    RuleStatus& known = alerts_[status.rule];
    if (known.samples.size() != status.samples.size() || known.matches == 0) known = status;
    known.matches = status.matches;
    if (reported_.insert(status.rule).second) channel_.send({"alert", 0, dump(status.to_alert())});
  }
}

void Monitor::feed(Tap& tap, Job& job, const Redactor& redactor) const {
  Memory& memory = job.chunk.batch.memory;
  if (!tap.port) {
    if (job.chunk.batch.spans.empty()) return;
    tap.found.push_back(
        to_json(Trace(pipeline_, redactor, {&job}, false).describe_all(tap.limit, memory)));
    return;
  }
  for (const Record& record : job.lanes[*tap.port]) {
    if (tap.is_full()) return;
    const HiddenValues hidden = redactor.hidden_values(record, job.chunk);
    tap.found.push_back(to_json(redactor.redact_or_withhold(record.root, hidden, memory)));
  }
}

std::string Monitor::open_tap(const Json& request) {
  Tap tap{.limit = request.at("limit"), .expires = Clock::now() + std::chrono::minutes(2)};
  try {
    if (request.contains("link")) tap.port = find_port(pipeline_, request.value("link", ""));
  } catch (const SyntaxError& error) {
    throw ApiError(ApiError::NotFound, fmt::format("{}. {}", error.what(), error.hint));
  }
  taps_.emplace(++taps_opened_, std::move(tap));
  return std::to_string(taps_opened_);
}

// Null while the tap has found nothing, unless the caller will wait no longer.
std::string Monitor::drain_tap(const Json& request) {
  const auto tap = taps_.find(request.at("tap"));
  if (tap == taps_.end()) return "[]";
  const bool has_enough = !tap->second.found.empty();
  if (!has_enough && !request.at("now")) return "null";
  return fmt::format("[{}]", fmt::join(taps_.extract(tap).mapped().found, ","));
}

std::string Monitor::answer(const std::string& kind, const Json& request) {
  const std::lock_guard lock(mutex_);
  if (kind == "metrics") return dump(meters_.to_json());
  if (kind == "errors") return fmt::format("[{}]", fmt::join(errors_, ","));
  if (kind == "tap") return open_tap(request);
  if (kind == "drain") return drain_tap(request);
  if (kind == "dismiss") dismissed_.insert(request.at("rule").get<std::string>());
  Json alerts = Json::array();
  for (const auto& [rule, status] : alerts_) {
    if (status.matches > 0 && !dismissed_.contains(rule)) alerts.push_back(status.to_alert());
  }
  return dump(alerts);
}

}  // namespace headrace::daemon
