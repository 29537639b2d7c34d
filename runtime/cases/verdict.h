#pragma once

#include <string>
#include <vector>

#include "runtime/cases/case_file.h"
#include "runtime/pipeline/pipeline.h"

namespace headrace::cases {

// One way in which a pipeline did not do as a case expects. All of it is fit to show.
struct Difference {
  std::string stage;  // Or an output.
  std::string item;   // "record 2", "error 1", "count" or "dropped".
  std::string field;  // Empty if it is about the whole item.
  std::string expected;
  std::string found;
};

struct Verdict {
  static constexpr std::size_t kMostDifferences = 50;

  bool passed() const { return differences.empty() && failure.empty(); }

  std::string name;
  int line = 1;
  std::vector<Difference> differences;
  std::size_t more_differences = 0;
  std::string failure;  // Why the case did not run to its end.
  double seconds = 0;
};

// Runs the case. Masked values are hidden in the verdict unless `reveal`. Throws only `CaseError`.
Verdict judge(Pipeline pipeline, const Case& test, bool reveal = false);

}  // namespace headrace::cases
