#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/json.h"

namespace headrace::daemon {

// One of the counts of a pipeline, a run or a stage, for people. They would take the records that
// went into a group for lost, if those were among the dropped.
inline std::uint64_t shown_count(const Json& counts, std::string_view key) {
  const std::uint64_t count = counts.value(key, std::uint64_t{0});
  return key == "dropped" ? count - counts.value("merged", std::uint64_t{0}) : count;
}

}  // namespace headrace::daemon
