#include "scripting/watchdog.h"

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <optional>

#include "runtime/log.h"
#include "scripting/interpreter.h"

namespace headrace::python {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

// For a script to give way once it is interrupted.
constexpr auto kPatience = 2s;

std::atomic<Watchdog*> on_watch = nullptr;

}  // namespace

Watchdog::Watchdog(std::string stage, std::chrono::milliseconds limit, const StopSignal* stop,
                   std::chrono::milliseconds grace)
    : stage_(std::move(stage)),
      limit_(limit),
      stop_(stop),
      grace_(grace),
      thread_([this](const std::stop_token& leaving) { patrol(leaving); }) {}

Watchdog::Watch::Watch(Watchdog& watchdog) {
  watchdog.note_progress();
  watchdog.verdict_ = Verdict::None;
  watchdog.running_thread_ = ::pthread_self();
  on_watch = &watchdog;
}

Watchdog::Watch::~Watch() { on_watch = nullptr; }

bool Watchdog::has_struck() {
  const Watchdog* watchdog = on_watch;
  return watchdog != nullptr && watchdog->verdict() != Verdict::None;
}

void Watchdog::interrupt() const {
  const pthread_t target = running_thread_;
  // A signal also ends a sleep or a regular expression, but Python heeds it only on one thread.
  if (::pthread_equal(target, first_thread_) != 0) {
    ::pthread_kill(target, SIGUSR2);
    return;
  }
  // On a thread of its own, because the script may never give up the GIL.
  std::thread([target] {
    const py::gil_scoped_acquire gil;
    if (has_struck()) PyThreadState_SetAsyncExc(target, prelude().attr("Interrupt").ptr());
  }).detach();
}

void Watchdog::patrol(const std::stop_token& leaving) {
  std::mutex mutex;
  std::condition_variable_any sleep;
  std::unique_lock lock(mutex);
  const auto tick =
      std::clamp<std::chrono::milliseconds>(std::min(limit_ / 10, grace_), 10ms, 500ms);
  std::uint64_t seen = 0;
  Clock::time_point moved = Clock::now();
  Clock::time_point before_stop = moved;
  Clock::time_point before_verdict = moved;

  while (!sleep.wait_for(lock, leaving, tick, [&] { return leaving.stop_requested(); })) {
    const Clock::time_point now = Clock::now();
    const bool running = on_watch == this;
    if (std::exchange(seen, progress_) != seen || !running) moved = now;
    if (stop_ == nullptr || !stop_->requested()) before_stop = now;
    if (verdict_ == Verdict::None || !running) before_verdict = now;
    if (!running) continue;

    if (verdict_ == Verdict::None && now - moved >= limit_) verdict_ = Verdict::OverTime;
    if (verdict_ == Verdict::None && now > before_stop + grace_) verdict_ = Verdict::Stopped;
    if (verdict_ == Verdict::None) continue;
    if (now - before_verdict >= kPatience) {
      log(Level::Error, stage_,
          std::string(verdict_ == Verdict::OverTime ? "the script is over its `time_limit`"
                                                    : "the script holds up the stop") +
              " and cannot be interrupted, so the process ends; the next run resumes at the last "
              "checkpoint");
      std::_Exit(1);
    }
    interrupt();
  }
}

}  // namespace headrace::python
