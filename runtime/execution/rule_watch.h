#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "expr/drift_state.h"
#include "runtime/json.h"
#include "runtime/rules/outline.h"
#include "runtime/rules/rule.h"
#include "runtime/state/stage_state.h"

namespace headrace {

struct Chunk;
struct Job;
class Redactor;

// What a rule saw on its link in one batch.
struct RuleFindings {
  std::uint32_t looked_at = 0;
  std::vector<std::uint32_t> matches;  // Each one's number among those looked at, from 1.
  // The first few that matched; for a drift rule, the first with each outline. A condition
  // with a `drift:` function is put off until records are in order, so it has them all here.
  std::vector<Record> records;
  std::uint32_t failures = 0;
  std::string first_failure;
};

struct RuleStatus {
  std::string rule;
  bool raised = false;
  std::string text;
  std::uint64_t looked_at = 0;
  std::uint64_t matches = 0;
  std::uint64_t failures = 0;        // Records for which the condition could not be evaluated.
  std::vector<std::string> samples;  // JSON, with masked fields hidden.

  // `rule`, `text`, `matches` and `samples`. Those stay text, so that numbers keep their digits.
  Json to_alert() const;
};

// A rule during a run. What it finds in records does not depend on where batches end.
class RuleWatch {
 public:
  RuleWatch(const Rule& rule, const Redactor& redactor)
      : rule_(rule), redactor_(redactor), owner_("rule/" + rule.name), status_{.rule = rule.name} {}

  // A drift rule goes on from the fields that earlier runs saw.
  void load(const StateStore& store);
  // On any thread.
  void look_at(std::span<Record> records, Chunk& chunk, RuleFindings& findings) const;

  // The rest is called in source order. This logs the alert when it is raised.
  void add(Job& job, const RuleFindings& findings);
  // For an alert that an earlier run raised, and nobody has dismissed.
  void start_raised() { status_.raised = true; }
  // Starts counting afresh.
  void dismiss();

  const Rule& rule() const { return rule_; }
  const RuleStatus& status() const { return status_; }

 private:
  using Clock = std::chrono::steady_clock;

  void find_matches(std::span<Record> records, Chunk& chunk, RuleFindings& findings) const;
  bool is_sampled(const Record& record, const Batch& batch) const;
  bool test(const Record& record, Evaluation& evaluation, Chunk& chunk,
            RuleFindings& findings) const;
  void test_in_order(Job& job, std::span<const Record> records);
  void add_matches(Job& job, const RuleFindings& findings);
  void add_outlines(Job& job, const RuleFindings& findings);
  void add_errors(const Job& job);
  void add_traffic(const Job& job);
  void keep(const Record& record, Chunk& chunk);
  bool reached(std::uint64_t matches, std::uint64_t looked_at) const;
  void describe(std::string_view custom, const std::string& finding);
  void describe_figure(const std::string& finding);
  void raise();

  const Rule& rule_;
  const Redactor& redactor_;
  std::string owner_;
  RuleStatus status_;
  DriftState drift_;
  KnownFields known_;
  bool known_unsaved_ = false;
  std::string saved_;
  Clock::time_point since_ = Clock::now();
};

}  // namespace headrace
