#include "cli/outages.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/log.h"

namespace headrace::cli {

Summary run_through_outages(Pipeline& pipeline, const std::function<Pipeline()>& reload,
                            RunOptions options) {
  using namespace std::chrono_literals;
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds kFirstPause = 250ms;
  constexpr std::chrono::milliseconds kLongestPause = 10s;
  constexpr auto kLongestOutage = 5min;

  const Clock::time_point start = Clock::now();
  Clock::time_point since = start;
  std::chrono::milliseconds pause = kFirstPause;
  Summary total = run_pipeline(pipeline, options);
  std::uint64_t read = 0;
  const bool can_go_back = pipeline.stages[0].instance->traits.delivery != Delivery::AtMostOnce;
  while (total.is_outage && can_go_back && (total.started || options.environment.follow)) {
    if (std::exchange(read, total.totals().read) < total.totals().read) {
      since = Clock::now();
      pause = kFirstPause;
    }
    if (!options.environment.follow && Clock::now() - since > kLongestOutage) break;
    log(Level::Warning, "run", fmt::format("{}; trying again", total.reason));
    if (options.environment.stop->wait(pause)) {
      total.outcome = Outcome::Stopped;
      total.reason.clear();
      break;
    }
    pause = std::min(2 * pause, kLongestPause);
    if (total.started) options.environment.restart = Restart::No;
    pipeline = reload();
    options.earlier = &total;
    total = run_pipeline(pipeline, options);
  }
  total.seconds = std::chrono::duration<double>(Clock::now() - start).count();
  return total;
}

}  // namespace headrace::cli
