#include "daemon/daemon.h"

#include "cli/commands.h"
#include "cli/signals.h"
#include "daemon/worker/worker.h"

namespace headrace::cli {

int serve(const DaemonArguments& arguments) {
  daemon::run_daemon(
      {.pipelines = arguments.pipelines,
       .state = arguments.state.empty() ? std::filesystem::path(arguments.pipelines) / ".headrace"
                                        : std::filesystem::path(arguments.state),
       .environment = arguments.environment,
       .listen = arguments.listen,
       .certificate = arguments.certificate,
       .key = arguments.key,
       .preview = {.time = std::chrono::seconds(arguments.preview_seconds),
                   .idle = std::chrono::seconds(arguments.preview_idle_seconds),
                   .memory_megabytes = arguments.preview_megabytes}},
      stop_on_signals());
  return kDone;
}

int work() { daemon::serve_as_worker(stop_on_signals()); }

}  // namespace headrace::cli
