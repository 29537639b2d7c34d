#pragma once

#include "runtime/pipeline/pipeline.h"

namespace headrace {

// The top-level settings that only the daemon acts on.
Supervision read_supervision(Settings& top);

}  // namespace headrace
