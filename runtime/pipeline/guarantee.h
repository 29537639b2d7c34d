#pragma once

#include <string>
#include <vector>

#include "runtime/pipeline/pipeline.h"

namespace headrace {

// What one destination gets when runs are killed.
struct Guarantee {
  std::string stage;
  std::string level;   // Such as "exactly once".
  std::string reason;  // For any other level.
};

struct Guarantees {
  std::vector<Guarantee> destinations;
  std::vector<std::string> notes;
};

// The names of the destinations' transactions, in the order in which they commit. The last one is
// exactly once.
std::vector<std::string> transactions_in(const Pipeline& pipeline);

// For a pipeline that has no problems.
Guarantees guarantees_of(const Pipeline& pipeline);

}  // namespace headrace
