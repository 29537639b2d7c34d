#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "runtime/execution/flow.h"

namespace headrace {

// Tells what became of each record in jobs that kept their lanes. A row is one piece of input,
// with all that was made from it; rows count from 0 across the jobs.
class Trace {
 public:
  // Masked values are hidden unless `reveal`.
  Trace(const Pipeline& pipeline, const Redactor& redactor, std::vector<Job*> jobs, bool reveal);

  // The paths and types of the records on a link.
  Outline outline(std::size_t port) const;
  StageCounts counts(std::size_t stage) const;
  // The rows that reached the stage, or only those that it rejected.
  std::vector<std::size_t> rows_at(std::size_t stage, bool only_rejected) const;

  // Everything below lives in `memory`.

  // `row`, `source`, `inputs`, `outputs` (each with `link`, `record`, `attributes` and `changes`),
  // `errors`, and `route`: the links that the row crossed.
  Value describe(std::size_t stage, std::size_t row, Memory& memory) const;
  // For each stage its counts and the first `most_rows` rows, described.
  Value describe_all(std::size_t most_rows, Memory& memory) const;

 private:
  const Pipeline& pipeline_;
  const Redactor& redactor_;
  std::vector<Job*> jobs_;
  std::vector<std::size_t> first_rows_;
  bool reveal_;
};

// The values of masked fields in a job that kept its lanes: in one piece of its input, or in all.
HiddenValues hidden_values_in(const Job& job, const Redactor& redactor,
                              std::optional<std::uint32_t> source = {});

// What differs, as a map from each field's path to "added", "changed" or "removed".
Value changes_between(const Value& before, const Value& after, Memory& memory);

}  // namespace headrace
