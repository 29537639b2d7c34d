#include "runtime/execution/summary.h"

#include <algorithm>
#include <array>

#include "runtime/exact_json.h"
#include "runtime/pipeline/pipeline.h"

namespace headrace {
namespace {

// Messages that quote values never repeat. Past this many, they count under the first of their
// code.
constexpr std::ptrdiff_t kMessagesPerCode = 8;

void count_cause(const Value& error, std::vector<ErrorCause>& causes) {
  const auto text = [&](std::string_view name) { return error.field(name)->as_text(); };
  const std::string_view stage = text("stage");
  const std::string_view code = text("code");
  const std::string_view message = text("message");
  ErrorCause* last_of_code = nullptr;
  std::ptrdiff_t messages = 0;
  for (ErrorCause& cause : causes) {
    if (cause.code != code || cause.stage != stage) continue;
    last_of_code = &cause;
    ++messages;
    if (cause.message == message) {
      ++cause.count;
      return;
    }
  }
  if (messages > kMessagesPerCode) {
    ++last_of_code->count;
    return;
  }
  causes.push_back(
      {std::string(stage), std::string(code),
       (messages == kMessagesPerCode ? "others, such as: " : "") + std::string(message),
       std::string(text("source")), 1});
}

}  // namespace

Summary::Summary(const Pipeline& pipeline)
    : pipeline(&pipeline), stages(pipeline.user_stages().size()), ports(pipeline.ports.size()) {}

void Summary::add(const Job& job) {
  for (std::size_t index = 0; index < stages.size(); ++index)
    stages[index] += job.stages[index].counts;
  for (std::size_t port = 0; port < ports.size(); ++port) ports[port] += job.lane_counts[port];
  for (const Record& error : job.stages[pipeline->error_stage()].input)
    count_cause(error.root, causes);
  progress = job.progress;
}

Totals Summary::totals() const {
  Totals totals{.read = stages.empty() ? 0 : stages[0].in};
  for (std::size_t index = 0; index < stages.size(); ++index) {
    if (pipeline->stages[index].type->role == Role::Destination)
      totals.written += stages[index].out;
    totals.errors += stages[index].errors;
    totals.dropped += stages[index].dropped;
    totals.merged += stages[index].merged;
    totals.held += stages[index].held;
  }
  totals.created = totals.written + totals.errors + totals.dropped + totals.held - totals.read;
  return totals;
}

std::vector<ErrorCause> Summary::commonest_causes(std::size_t most) const {
  std::vector<ErrorCause> sorted = causes;
  std::ranges::stable_sort(sorted, std::greater(), &ErrorCause::count);
  sorted.resize(std::min(most, sorted.size()));
  return sorted;
}

Json Summary::to_json() const {
  static constexpr std::array kOutcomes{"finished", "stopped", "incomplete", "failed"};
  const Totals sums = totals();
  Json json{{"outcome", kOutcomes.at(static_cast<std::size_t>(outcome))},
            {"read", sums.read},
            {"created", sums.created},
            {"written", sums.written},
            {"errors", sums.errors},
            {"dropped", sums.dropped},
            {"merged", sums.merged},
            {"held", sums.held},
            {"notes", notes},
            {"alerts", Json::array()},
            {"seconds", seconds},
            {"files",
             {{"read", progress.files_read},
              {"skipped", progress.files_skipped},
              {"failed", progress.files_failed},
              {"ignored", progress.files_ignored}}},
            {"stages", Json::object()},
            {"causes", Json::array()}};
  if (!reason.empty()) json["reason"] = reason;
  for (const RuleStatus& rule : rules) {
    if (!rule.raised) continue;
    for (Json& sample : json["alerts"].emplace_back(rule.to_alert()).at("samples"))
      sample = verbatim(sample.get<std::string>());
  }
  for (std::size_t index = 0; index < stages.size(); ++index) {
    const StageCounts& counts = stages[index];
    json["stages"][pipeline->stages[index].name] = {
        {"in", counts.in},
        {"out", counts.out},
        {"errors", counts.errors},
        {"dropped", counts.dropped},
        {"merged", counts.merged},
        {"held", counts.held},
        {"seconds", 1e-9 * static_cast<double>(counts.nanoseconds)}};
  }
  for (const ErrorCause& cause : commonest_causes(10)) {
    json["causes"].push_back({{"stage", cause.stage},
                              {"code", cause.code},
                              {"message", cause.message},
                              {"first_source", cause.first_source},
                              {"count", cause.count}});
  }
  return json;
}

}  // namespace headrace
