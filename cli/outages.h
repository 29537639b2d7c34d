#pragma once

#include <functional>

#include "runtime/execution/run.h"

namespace headrace::cli {

// Runs `pipeline`, and after each outage a new one from `reload`, which takes its place. The
// summary covers them all. A finite run gives up if it never started, or makes no progress.
Summary run_through_outages(Pipeline& pipeline, const std::function<Pipeline()>& reload,
                            RunOptions options);

}  // namespace headrace::cli
