#pragma once

#include "runtime/pipeline/pipeline.h"

namespace headrace {

// Adds a problem for each field that a stage needs, and that no record can have when it gets there.
// `stages` is that section of the file. The pipeline has no other problem.
void check_fields(const Pipeline& pipeline, const Node& stages, LoadContext& context);

}  // namespace headrace
