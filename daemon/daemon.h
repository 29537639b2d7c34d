#pragma once

#include <filesystem>
#include <string>

#include "daemon/supervisor/preview_sessions.h"
#include "runtime/stage/stop_signal.h"

namespace headrace::daemon {

struct DaemonOptions {
  std::filesystem::path pipelines;
  std::filesystem::path state;
  std::filesystem::path environment;
  std::string listen;
  std::filesystem::path certificate;
  std::filesystem::path key;
  PreviewLimits preview;
};

// Serves until `stop` is requested. Throws `std::invalid_argument` for options that cannot be
// right.
void run_daemon(const DaemonOptions& options, const StopSignal& stop);

}  // namespace headrace::daemon
