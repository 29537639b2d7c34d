#pragma once

#include <string>
#include <vector>

#include "runtime/pipeline/pipeline.h"

namespace headrace {

// What one destination gets when runs are killed.
struct Guarantee {
  std::string stage;
  std::string level;   // "exactly once", "exactly once on one instance" or "at least once".
  std::string reason;  // For the last two.
};

struct Guarantees {
  std::vector<Guarantee> destinations;
  std::vector<std::string> notes;
};

// For a pipeline that has no problems.
Guarantees guarantees_of(const Pipeline& pipeline);

}  // namespace headrace
