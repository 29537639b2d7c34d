#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "runtime/rules/rule.h"

namespace headrace {

struct Chunk;
class Redactor;

// What a rule saw in one batch.
struct RuleFindings {
  std::uint32_t looked_at = 0;
  std::vector<std::uint32_t> matches;  // Each one's number among those looked at, from 1.
  std::vector<std::string> samples;    // JSON, with masked fields hidden.
  std::string text;                    // For the first match.
  std::uint32_t failures = 0;
  std::string first_failure;
};

struct RuleStatus {
  std::string rule;
  bool raised = false;
  std::string text;
  std::uint64_t looked_at = 0;
  std::uint64_t matches = 0;
  std::uint64_t failures = 0;  // Records for which the condition could not be evaluated.
  std::vector<std::string> samples;
};

// A rule during a run. Its results do not depend on where batches end.
class RuleWatch {
 public:
  explicit RuleWatch(const Rule& rule) : rule_(rule), status_{.rule = rule.name} {}

  // On any thread.
  void look_at(std::span<const Record> records, Chunk& chunk, const Redactor& redactor,
               RuleFindings& findings) const;
  // In source order. Logs the alert when it is raised.
  void add(const RuleFindings& findings);

  const Rule& rule() const { return rule_; }
  const RuleStatus& status() const { return status_; }

 private:
  void keep(const Record& record, Chunk& chunk, const Redactor& redactor,
            RuleFindings& findings) const;
  bool reached(std::uint64_t matches, std::uint64_t looked_at) const;

  const Rule& rule_;
  RuleStatus status_;
  std::atomic<bool> wants_samples_ = true;
};

}  // namespace headrace
