#pragma once

#include "runtime/stage/stop_signal.h"

namespace headrace::cli {

// From now on SIGINT and SIGTERM request this stop. A second SIGINT ends the process at once.
StopSignal& stop_on_signals();

}  // namespace headrace::cli
