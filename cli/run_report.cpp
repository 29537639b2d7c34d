#include "cli/run_report.h"

#include <fmt/format.h>

#include "cli/terminal.h"
#include "record/text.h"
#include "runtime/log.h"

namespace headrace::cli {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kClearLine = "\r\x1b[K";

void print_stages(const Summary& summary) {
  std::vector<std::vector<std::string>> rows{{"stage", "in", "out", "errors", "dropped"}};
  for (std::size_t index = 0; index < summary.stages.size(); ++index) {
    const StageCounts& counts = summary.stages[index];
    rows.push_back({printable(summary.pipeline->stages[index].name), grouped(counts.in),
                    grouped(counts.out), grouped(counts.errors),
                    grouped(counts.dropped - counts.merged)});
  }
  fmt::print(stderr, "{}\n", format_table(rows, 1));
}

void print_errors(const Summary& summary) {
  const Pipeline& pipeline = *summary.pipeline;
  const auto& folder = pipeline.stages[pipeline.error_stage()].instance->traits.writes;
  fmt::print(stderr, "Commonest errors{}:\n",
             folder ? fmt::format(" (all are in {})", folder->root.native()) : "");
  for (const ErrorCause& cause : summary.commonest_causes(5)) {
    fmt::print(stderr, "  {} at {}: {}\n      first at {}\n", grouped(cause.count),
               printable(cause.stage), printable(text::abbreviate(cause.message, 300)),
               printable(cause.first_source));
  }
}

void print_files(const Summary& summary) {
  const OriginProgress& progress = summary.progress;
  if (progress.files_skipped > 0) {
    fmt::print(
        stderr,
        "Skipped {} as already read; the pipeline has {} since. --fresh reads everything again.\n",
        counted(progress.files_skipped, "file"),
        summary.pipeline_changed ? "changed" : "not changed");
  } else if (progress.files_read + progress.files_failed == 0 && progress.files_ignored > 0) {
    fmt::print(stderr,
               "Ignored {}: the name does not match `pattern`, or starts with '.' or '_'.\n",
               counted(progress.files_ignored, "file"));
  }
}

}  // namespace

ProgressBar::ProgressBar() {
  set_log_sink([this](Level level, std::string_view about, std::string_view message) {
    if (level == Level::Debug) return;
    const std::lock_guard lock(mutex_);
    fmt::print(stderr, "{}{}\n{}", kClearLine, log_line(level, about, message), line_);
  });
}

ProgressBar::~ProgressBar() {
  set_log_sink({});
  std::fputs(kClearLine.data(), stderr);
}

void ProgressBar::after(Job& /*job*/, const Summary& summary, Flow& /*flow*/) {
  constexpr int kCells = 24;
  const Clock::time_point now = Clock::now();
  if (now - drawn_ < 100ms) return;
  const Totals totals = summary.totals();
  const OriginProgress& progress = summary.progress;
  const auto percent = static_cast<int>(std::min<std::uint64_t>(
      100, (progress.bytes_read * 100 + 1) / std::max<std::uint64_t>(progress.bytes_known, 1)));
  const std::uint64_t rate = (totals.read - read_when_drawn_) * 1000 / ((now - drawn_) / 1ms);
  const std::string line = fmt::format(
      "[{:<{}}] {:>3}%  {} read, {}  {}/s", std::string(percent * kCells / 100, '#'), kCells,
      percent, grouped(totals.read), counted(totals.errors, "error"), grouped(rate));
  drawn_ = now;
  read_when_drawn_ = totals.read;
  const std::lock_guard lock(mutex_);
  line_ = line.substr(0, width_of(stderr) - 1);
  fmt::print(stderr, "{}{}", kClearLine, line_);
}

void print_summary(const Summary& summary) {
  const Totals totals = summary.totals();
  if (totals.read > 0 || totals.held < 0) print_stages(summary);
  if (totals.errors > 0) print_errors(summary);
  for (const RuleStatus& rule : summary.rules) {
    if (!rule.raised) continue;
    fmt::print(stderr, "Alert {}: {} ({} matching)\n", printable(rule.rule), printable(rule.text),
               counted(rule.matches, "record"));
  }
  for (const std::string& note : summary.notes) fmt::print(stderr, "{}\n", printable(note));
  print_files(summary);
  const auto if_any = [](std::int64_t count, std::string_view what) {
    return count > 0 ? fmt::format("{} {}, ", grouped(count), what) : "";
  };
  const std::string_view verb = summary.outcome == Outcome::Stopped  ? "Stopped after"
                                : summary.outcome == Outcome::Failed ? "Failed after"
                                                                     : "Finished in";
  fmt::print(stderr, "{} {:.2f} s: {} read, {}{}{}{}{} written, {}, {} dropped.\n", verb,
             summary.seconds, grouped(totals.read), if_any(-totals.held, "held from before"),
             if_any(totals.created, "copied or made"), if_any(totals.merged, "merged"),
             if_any(totals.held, "held"), grouped(totals.written), counted(totals.errors, "error"),
             grouped(totals.dropped - totals.merged));
  if (!summary.reason.empty()) fmt::print(stderr, "error: {}\n", printable(summary.reason));
}

}  // namespace headrace::cli
