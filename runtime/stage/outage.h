#pragma once

#include <stdexcept>

namespace headrace {

// A server is away, or gave up a transaction. The run starts again from its last checkpoint.
struct Outage : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace headrace
