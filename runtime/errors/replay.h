#pragma once

#include "runtime/pipeline/pipeline.h"

namespace headrace {

constexpr const char* kReplayOwner = "replay";  // In the state.

// Puts the kept originals of error records in the place of the pipeline's origin. A run then sends
// each through once; one that is rejected again is kept again, for a later replay.
void read_from_originals(Pipeline& pipeline);

// For a record that some stages rejected while others delivered it: whether it may cross the link
// from one stage to another, so that it reaches only those stages and what follows them.
class ReplayRoute {
 public:
  ReplayRoute(const Pipeline& pipeline, const std::vector<std::string>& rejected_by);
  bool allows(std::size_t from, std::size_t to) const {
    return is_free_ || leads_there_[to] || follows_[from];
  }
  // Whether the stage is one of those, or comes after one.
  bool follows(std::size_t stage) const { return is_free_ || follows_[stage]; }

 private:
  bool is_free_ = false;
  std::vector<bool> leads_there_;
  std::vector<bool> follows_;
};

}  // namespace headrace
