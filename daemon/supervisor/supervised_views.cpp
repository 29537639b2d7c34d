// What a supervised pipeline shows: its status, figures, records and alerts.
#include <fmt/format.h>

#include "daemon/protocol/api_error.h"
#include "daemon/supervisor/supervised.h"
#include "runtime/exact_json.h"

namespace headrace::daemon {
namespace {

using namespace std::chrono_literals;

constexpr auto kPatience = 2s;

Json without(Json object, std::initializer_list<const char*> keys) {
  for (const char* key : keys) object.erase(key);
  return object;
}

}  // namespace

std::shared_ptr<Child> Supervised::running_child() {
  const Lock lock(mutex_);
  return notices_.contains("started") && !notices_.contains("exit") ? child_ : nullptr;
}

// From the worker, or else as the last worker left it. Empty if there is neither.
std::string Supervised::ask_or_recall(const std::string& kind) {
  try {
    if (const auto child = running_child()) return child->ask(kind, {}, kPatience);
  } catch (const ApiError&) {  // NOLINT(bugprone-empty-catch): it has just ended, or is stuck.
  }
  const Lock lock(mutex_);
  const auto last = notices_.find("last_" + kind);
  return last != notices_.end() ? last->second : "";
}

Json Supervised::metrics() {
  Json metrics{{"read", 0},
               {"written", 0},
               {"errors", 0},
               {"dropped", 0},
               {"merged", 0},
               {"rate", 0},
               {"stages", Json::object()},
               {"links", Json::object()}};
  if (const std::string text = ask_or_recall("metrics"); !text.empty())
    metrics.update(Json::parse(text));
  // They quote records, and the read-only token is for figures.
  metrics.erase("causes");
  if (running_child()) return metrics;
  metrics["rate"] = 0;
  for (const char* group : {"stages", "links"}) {
    for (Json& entry : metrics[group]) entry["rate"] = 0;
  }
  return metrics;
}

Json Supervised::status() {
  const Json figures = metrics();
  Json brief_alerts = Json::array();
  for (const Json& alert : alerts()) brief_alerts.push_back(without(alert, {"samples"}));
  const Lock lock(mutex_);
  Json status{{"name", name_}, {"title", title_}, {"state", state_}};
  if (!reason_.empty()) status["reason"] = reason_;
  if (record_.wanted) status["mode"] = current_mode();
  if (record_.wanted && !child_) status["next_run"] = timestamp(absl::FromChrono(due_));
  if (child_) status["pid"] = child_->pid();
  if (!refused_.is_null()) status["refused"] = refused_;
  for (const char* key : {"read", "written", "errors", "dropped", "merged", "rate"})
    status[key] = figures.at(key);
  status["alerts"] = std::move(brief_alerts);
  return status;
}

Json Supervised::history() {
  const Lock lock(mutex_);
  return record_.history;
}

std::string Supervised::recent_errors() {
  const std::string errors = ask_or_recall("errors");
  return errors.empty() ? "[]" : errors;
}

std::string Supervised::tap(const std::optional<std::string>& link, std::size_t limit,
                            std::chrono::milliseconds wait) {
  const std::shared_ptr<Child> child = running_child();
  if (!child) throw ApiError(ApiError::Conflict, "the pipeline is not running");
  Json request{{"limit", limit}};
  if (link) request["link"] = *link;
  const Json tap = Json::parse(child->ask("tap", request, kPatience));
  const auto deadline = std::chrono::steady_clock::now() + wait;
  while (true) {
    std::this_thread::sleep_for(20ms);
    const bool now = std::chrono::steady_clock::now() >= deadline;
    std::string found = child->ask("drain", {{"tap", tap}, {"now", now}}, kPatience);
    if (found != "null") return found;
  }
}

void Supervised::on_alert(const Json& alert) {
  if (record_.alert_of(alert.at("rule")) != nullptr) return;
  Json& kept = record_.alerts.emplace_back(alert);
  kept["time"] = timestamp();
  kept["unsent"] = Json::array();
  for (std::size_t index = 0; index < supervision_.webhooks.size(); ++index)
    kept["unsent"].push_back(index);
  try_to_save();
}

void Supervised::update_alerts(const Json& live) {
  for (const Json& alert : live) {
    Json* kept = record_.alert_of(alert.at("rule"));
    if (kept == nullptr) continue;
    // A later run counts from zero, while the alert stands from an earlier one.
    (*kept)["matches"] = std::max(kept->at("matches"), alert.at("matches"));
    if (alert.at("samples").size() > kept->at("samples").size())
      (*kept)["samples"] = alert.at("samples");
  }
}

Json Supervised::alerts() {
  Lock lock(mutex_);
  if (record_.alerts.empty()) return record_.alerts;
  lock.unlock();
  const std::string live = ask_or_recall("alerts");
  lock.lock();
  if (!live.empty()) update_alerts(Json::parse(live));
  Json shown = Json::array();
  for (const Json& alert : record_.alerts) {
    for (Json& sample : shown.emplace_back(without(alert, {"unsent"})).at("samples"))
      sample = verbatim(sample.get<std::string>());
  }
  return shown;
}

void Supervised::dismiss(const std::string& rule) {
  Lock lock(mutex_);
  const Json* alert = record_.alert_of(rule);
  if (alert == nullptr) throw ApiError(ApiError::NotFound, fmt::format("'{}' has no alert", rule));
  record_.alerts.erase(alert - &record_.alerts[0]);
  try_to_save();
  const std::shared_ptr<Child> child = child_;
  if (!child) return;
  const std::uint64_t request = child->send("dismiss", {{"rule", rule}});
  lock.unlock();
  try {
    child->await(request, kPatience);  // So that whatever is read from now on counts afresh.
  } catch (const ApiError&) {  // NOLINT(bugprone-empty-catch): the next worker starts afresh.
  }
}

std::vector<Delivery> Supervised::unsent_alerts() {
  const Lock lock(mutex_);
  std::vector<Delivery> deliveries;
  for (const Json& alert : record_.alerts) {
    for (const std::size_t index : alert.at("unsent")) {
      if (index >= supervision_.webhooks.size()) continue;
      Json payload = without(alert, {"unsent", "samples"});
      payload["pipeline"] = name_;
      deliveries.push_back(
          {alert.at("rule"), index, supervision_.webhooks[index], std::move(payload)});
    }
  }
  return deliveries;
}

void Supervised::mark_sent(const Delivery& delivery) {
  const Lock lock(mutex_);
  Json* alert = record_.alert_of(delivery.rule);
  if (alert == nullptr || alert->at("time") != delivery.payload.at("time")) return;
  std::erase(alert->at("unsent").get_ref<Json::array_t&>(), Json(delivery.index));
  try_to_save();
}

Queries Supervised::queries() {
  const Lock lock(mutex_);
  const std::string source = record_.wanted ? record_.source : read_source();
  if (source != published_.source || record_.parameters != published_.parameters)
    published_ = {source, record_.parameters, load_queries(source)};
  return published_.queries;
}

Queries Supervised::load_queries(const std::string& source) const {
  std::vector<Diagnostic> problems;
  const Document document(source, problems);
  // Loading may start Python, to check a script.
  if (problems.empty() && document.root().find("queries") == nullptr) return {};
  // Since the last start, the file may have lost a parameter.
  Parameters parameters = record_.parameters;
  const Node* declared = document.root().find("parameters");
  std::erase_if(parameters, [&](const auto& parameter) {
    return declared == nullptr || declared->find(parameter.first) == nullptr;
  });
  Pipeline pipeline = load_pipeline(source, site_.options_for(name_, source, parameters));
  // A problem may quote the file, which is not for the read-only token.
  if (!pipeline.problems.empty()) {
    throw ApiError(
        ApiError::Unavailable,
        fmt::format("{}.yaml has a problem in line {}, which `headrace validate` explains", name_,
                    pipeline.problems[0].place.line));
  }
  return std::move(pipeline.queries);
}

}  // namespace headrace::daemon
