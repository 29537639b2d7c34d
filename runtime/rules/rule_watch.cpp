#include "runtime/rules/rule_watch.h"

#include <fmt/format.h>
#include <xxhash.h>

#include "formats/json/json_text.h"
#include "record/text.h"
#include "runtime/errors/redactor.h"
#include "runtime/log.h"
#include "runtime/stage/stage.h"

namespace headrace {
namespace {

constexpr std::size_t kMaxTextLength = 1000;

// By position, so that the same records are picked whatever the batches are.
bool is_picked(const Batch& batch, const Record& record, double share) {
  const std::string& name = batch.source_name;
  const auto hash = XXH3_64bits_withSeed(name.data(), name.size(), batch.offset_of(record.source));
  return static_cast<double>(hash >> 11) < share * 0x1p53;
}

}  // namespace

void RuleWatch::look_at(std::span<const Record> records, Chunk& chunk, const Redactor& redactor,
                        RuleFindings& findings) const {
  const std::size_t wanted = wants_samples_ ? std::max<std::size_t>(rule_.keep_samples, 1) : 0;
  Evaluation evaluation(chunk.batch);
  for (const Record& record : records) {
    if (rule_.sampling < 1 && !is_picked(chunk.batch, record, rule_.sampling)) continue;
    ++findings.looked_at;
    evaluation.start(record);
    const bool matches = rule_.condition.evaluate_condition(evaluation);
    if (evaluation.failed()) {
      if (findings.failures++ > 0) continue;
      findings.first_failure = redactor.hidden_values(record, chunk).hide_in(evaluation.error);
    } else if (matches) {
      findings.matches.push_back(findings.looked_at);
      if (findings.samples.size() < wanted) keep(record, chunk, redactor, findings);
    }
  }
}

void RuleWatch::keep(const Record& record, Chunk& chunk, const Redactor& redactor,
                     RuleFindings& findings) const {
  const HiddenValues hidden = redactor.hidden_values(record, chunk);
  Record shown = record;
  shown.root = redactor.redact_or_withhold(record.root, hidden, chunk.batch.memory);
  findings.samples.push_back(to_json(shown.root));
  if (findings.samples.size() > 1) return;
  Evaluation evaluation(chunk.batch);
  evaluation.start(shown);
  const std::string_view text = rule_.alert.evaluate_text(evaluation);
  findings.text = text::abbreviate(
      hidden.hide_in(evaluation.failed() ? rule_.alert.source() : text), kMaxTextLength);
}

bool RuleWatch::reached(std::uint64_t matches, std::uint64_t looked_at) const {
  const Threshold& threshold = rule_.threshold;
  const auto count = static_cast<double>(matches);
  if (matches == 0 || !threshold.is_percentage) return matches > 0 && count >= threshold.amount;
  return looked_at >= rule_.min_records &&
         count * 100 >= threshold.amount * static_cast<double>(looked_at);
}

void RuleWatch::add(const RuleFindings& findings) {
  if (status_.failures == 0 && findings.failures > 0) {
    log(Level::Warning, rule_.name,
        fmt::format("the rule's condition fails on some records, which do not count as matches: {}",
                    text::abbreviate(findings.first_failure, kMaxTextLength)));
  }
  status_.failures += findings.failures;
  if (status_.matches == 0 && !findings.matches.empty()) {
    status_.text = findings.text.empty() ? rule_.condition.source() : findings.text;
  }
  for (const std::string& sample : findings.samples) {
    if (status_.samples.size() < rule_.keep_samples) status_.samples.push_back(sample);
  }

  // A share peaks at a match, or where enough records have been looked at.
  const std::uint64_t before = status_.looked_at;
  std::uint64_t matches_at_minimum = status_.matches;
  bool raise = false;
  for (const std::uint32_t number : findings.matches) {
    raise |= reached(++status_.matches, before + number);
    if (before + number <= rule_.min_records) matches_at_minimum = status_.matches;
  }
  status_.looked_at += findings.looked_at;
  if (before < rule_.min_records && status_.looked_at >= rule_.min_records) {
    raise |= reached(matches_at_minimum, rule_.min_records);
  }
  wants_samples_ = status_.matches == 0 || status_.samples.size() < rule_.keep_samples;
  if (raise && !status_.raised) {
    status_.raised = true;
    log(Level::Warning, rule_.name, "alert: " + status_.text);
  }
}

}  // namespace headrace
