#pragma once

#include "runtime/json.h"

namespace headrace {

// A JSON Schema (draft 7) of the pipeline file, for editors. It accepts every valid pipeline, but
// knows nothing of links or expressions.
Json pipeline_schema();

}  // namespace headrace
