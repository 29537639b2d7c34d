#pragma once

#include <string>

#include "runtime/pipeline/pipeline.h"

// What follows from a stage that needs the whole input: one that has its result only at the end, or
// one that replaces its output.
namespace headrace {

bool replaces_output(const Pipeline& pipeline);

// Why the pipeline cannot run in this way, or nothing.
std::string why_not_run(const Pipeline& pipeline, bool follow, bool replay);

// For a pipeline with no other problem. Also makes `once` the daemon's default where it must be.
void check_whole_input(Pipeline& pipeline, Settings& top);

}  // namespace headrace
