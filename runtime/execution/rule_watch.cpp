#include "runtime/execution/rule_watch.h"

#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>
#include <xxhash.h>

#include "expr/secrets.h"
#include "formats/json/json_text.h"
#include "record/text.h"
#include "runtime/errors/redactor.h"
#include "runtime/execution/job.h"
#include "runtime/log.h"

namespace headrace {
namespace {

using Kind = Rule::Kind;

constexpr std::size_t kMaxTextLength = 1000;
constexpr const char* kFieldsKey = "fields";

}  // namespace

Json RuleStatus::to_alert() const {
  return {{"rule", rule}, {"text", text}, {"matches", matches}, {"samples", samples}};
}

void RuleWatch::load(const StateStore& store) {
  if (rule_.kind != Kind::Drift) return;
  saved_ = store.get(owner_, kFieldsKey).value_or("[]");
  known_.load(saved_);
}

void RuleWatch::look_at(std::span<Record> records, Chunk& chunk, RuleFindings& findings) const {
  if (rule_.kind == Kind::Data) find_matches(records, chunk, findings);
  if (rule_.kind != Kind::Drift) return;
  absl::flat_hash_set<std::uint64_t> seen;
  for (Record& record : records) {
    if (seen.insert(outline_hash(record.root)).second) findings.records.push_back(record.share());
  }
}

// By position, so that the same records are picked whatever the batches are.
bool RuleWatch::is_sampled(const Record& record, const Batch& batch) const {
  if (rule_.sampling >= 1) return true;
  const std::string_view name = batch.name_of(record.source);
  const auto hash = XXH3_64bits_withSeed(name.data(), name.size(), batch.offset_of(record.source));
  return static_cast<double>(hash >> 11) < rule_.sampling * 0x1p53;
}

bool RuleWatch::test(const Record& record, Evaluation& evaluation, Chunk& chunk,
                     RuleFindings& findings) const {
  ++findings.looked_at;
  evaluation.start(record);
  const bool matches = rule_.condition.evaluate_condition(evaluation) && !evaluation.failed();
  if (matches) findings.matches.push_back(findings.looked_at);
  if (evaluation.failed() && findings.failures++ == 0) {
    findings.first_failure = redactor_.hidden_values(record, chunk).hide_in(evaluation.error);
  }
  return matches;
}

void RuleWatch::find_matches(std::span<Record> records, Chunk& chunk,
                             RuleFindings& findings) const {
  Evaluation evaluation(chunk.batch);
  const bool is_put_off = rule_.condition.uses_drift();
  for (Record& record : records) {
    if (!is_sampled(record, chunk.batch)) continue;
    if (is_put_off || (test(record, evaluation, chunk, findings) &&
                       findings.records.size() <= rule_.keep_samples)) {
      findings.records.push_back(record.share());
    }
  }
}

void RuleWatch::test_in_order(Job& job, std::span<const Record> records) {
  Evaluation evaluation(job.chunk.batch);
  evaluation.drift = &drift_;
  RuleFindings findings;
  for (const Record& record : records) {
    drift_.next_record();
    if (test(record, evaluation, job.chunk, findings)) keep(record, job.chunk);
  }
  add_matches(job, findings);
}

void RuleWatch::add(Job& job, const RuleFindings& findings) {
  switch (rule_.kind) {
    case Kind::Data:
      return rule_.condition.uses_drift() ? test_in_order(job, findings.records)
                                          : add_matches(job, findings);
    case Kind::Drift:
      return add_outlines(job, findings);
    case Kind::Errors:
      return add_errors(job);
    default:
      return add_traffic(job);
  }
}

void RuleWatch::describe(std::string_view custom, const std::string& finding) {
  const std::string_view between = custom.empty() || finding.empty() ? "" : ": ";
  status_.text = text::abbreviate(hide_secrets(fmt::format("{}{}{}", custom, between, finding)),
                                  kMaxTextLength);
}

// For the rules that have no record to show to an expression. A part that needs one stays as it is.
void RuleWatch::describe_figure(const std::string& finding) {
  Batch batch;
  const Record none;
  Evaluation evaluation(batch);
  drift_.info = finding;
  evaluation.drift = &drift_;
  std::string custom;
  for (const Expression& part : rule_.alert.parts()) {
    evaluation.start(none);
    const bool needs_record = !part.fields_read().empty();
    const std::string_view text = needs_record ? "" : part.evaluate_text(evaluation);
    custom += needs_record || evaluation.failed() ? part.source() : text;
  }
  describe(custom, rule_.alert.uses_drift() ? "" : finding);
}

void RuleWatch::raise() {
  if (!std::exchange(status_.raised, true))
    log(Level::Warning, rule_.name, "alert: " + status_.text);
}

void RuleWatch::dismiss() {
  status_ = {.rule = rule_.name, .failures = status_.failures};
  since_ = Clock::now();
}

// Keeps a sample if there is room, and takes the alert's text from the first.
void RuleWatch::keep(const Record& record, Chunk& chunk) {
  const bool has_room = status_.samples.size() < rule_.keep_samples;
  if (!has_room && !status_.text.empty()) return;
  const HiddenValues hidden = redactor_.hidden_values(record, chunk);
  Record shown = record;
  shown.root = redactor_.redact_or_withhold(record.root, hidden, chunk.batch.memory);
  if (has_room) status_.samples.push_back(to_json(shown.root));
  if (!status_.text.empty()) return;
  Evaluation evaluation(chunk.batch);
  evaluation.drift = &drift_;
  evaluation.start(shown);
  const std::string_view text = rule_.alert.evaluate_text(evaluation);
  describe(hidden.hide_in(evaluation.failed() ? rule_.alert.source() : text),
           rule_.alert.uses_drift() ? "" : hidden.hide_in(drift_.info));
  if (status_.text.empty()) describe(rule_.condition.source(), "");
}

bool RuleWatch::reached(std::uint64_t matches, std::uint64_t looked_at) const {
  const Threshold& threshold = rule_.threshold;
  const auto count = static_cast<double>(matches);
  if (matches == 0 || !threshold.is_percentage) return matches > 0 && count >= threshold.amount;
  return looked_at >= rule_.min_records &&
         count * 100 >= threshold.amount * static_cast<double>(looked_at);
}

void RuleWatch::add_matches(Job& job, const RuleFindings& findings) {
  if (status_.failures == 0 && findings.failures > 0) {
    log(Level::Warning, rule_.name,
        fmt::format("the rule's condition fails on some records, which do not count as matches: {}",
                    text::abbreviate(findings.first_failure, kMaxTextLength)));
  }
  status_.failures += findings.failures;
  for (const Record& record : findings.records) keep(record, job.chunk);

  // A share peaks at a match, or where enough records have been looked at.
  const std::uint64_t before = status_.looked_at;
  std::uint64_t matches_at_minimum = status_.matches;
  for (const std::uint32_t number : findings.matches) {
    if (reached(++status_.matches, before + number)) raise();
    if (before + number <= rule_.min_records) matches_at_minimum = status_.matches;
  }
  status_.looked_at += findings.looked_at;
  if (before < rule_.min_records && status_.looked_at >= rule_.min_records &&
      reached(matches_at_minimum, rule_.min_records)) {
    raise();
  }
}

void RuleWatch::add_outlines(Job& job, const RuleFindings& findings) {
  for (const Record& record : findings.records) {
    Outline outline;
    add_to_outline(record.root, outline);
    drift_.info = known_.learn(outline);
    known_unsaved_ = true;
    if (drift_.info.empty()) continue;
    ++status_.matches;
    keep(record, job.chunk);
    raise();
  }
  if (job.checkpoint && std::exchange(known_unsaved_, false) && known_.save() != saved_) {
    StateWriter(job.changes, owner_).put(kFieldsKey, saved_ = known_.save());
  }
}

void RuleWatch::add_errors(const Job& job) {
  const StageCounts& counts = job.stages[rule_.stage].counts;
  status_.looked_at += counts.in;
  status_.matches += rule_.link.empty() ? job.rejections.size() : counts.errors;
  if (status_.raised || !reached(status_.matches, status_.looked_at)) return;
  describe_figure(
      fmt::format("{} of {} records were rejected", status_.matches, status_.looked_at));
  raise();
}

void RuleWatch::add_traffic(const Job& job) {
  const Clock::time_point now = Clock::now();
  const std::uint64_t records = job.lane_counts[rule_.port];
  status_.looked_at += records;
  if (rule_.kind == Kind::Idle && records > 0) since_ = now;
  if (now - since_ < rule_.period) return;

  const double seconds = std::chrono::duration<double>(now - std::exchange(since_, now)).count();
  const double rate = static_cast<double>(std::exchange(status_.looked_at, 0)) / seconds;
  const bool is_idle = rule_.kind == Kind::Idle;
  if (!is_idle && rate >= rule_.below.value_or(0) && rate <= rule_.above.value_or(rate)) return;
  ++status_.matches;
  if (status_.raised) return;
  describe_figure(is_idle ? fmt::format("no record for {:.1f} s", seconds)
                          : fmt::format("{:.1f} records a second", rate));
  raise();
}

}  // namespace headrace
