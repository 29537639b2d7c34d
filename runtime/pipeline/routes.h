#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "runtime/pipeline/pipeline.h"

namespace headrace {

// Which stages the records on a link have passed, for `record:creator()` and `record:path()`.
class Routes {
 public:
  // Its stages must be linked.
  explicit Routes(const Pipeline& pipeline);

  // What holds for the records of all these ports.
  Route through(std::span<const std::size_t> ports) const;

 private:
  struct Trail {
    bool has_one_creator = true;
    std::vector<std::size_t> stages;  // In order.
  };

  Trail common_trail(std::span<const std::size_t> ports) const;

  const Pipeline& pipeline_;
  std::vector<Trail> trails_;  // By port.
};

}  // namespace headrace
