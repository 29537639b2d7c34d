// The commands that act on a pipeline and its state.
#include <fmt/format.h>

#include "cli/loading.h"
#include "cli/outages.h"
#include "cli/run_report.h"
#include "cli/signals.h"
#include "cli/terminal.h"
#include "runtime/errors/replay.h"
#include "runtime/exact_json.h"
#include "runtime/execution/reset.h"
#include "runtime/log.h"
#include "runtime/pipeline/guarantee.h"
#include "runtime/pipeline/reference.h"
#include "runtime/pipeline/whole_input.h"

namespace headrace::cli {

namespace {

int run_and_report(const PipelineArguments& pipeline, const RunArguments& arguments,
                   bool is_replay) {
  const StopSignal& stop = stop_on_signals();
  std::optional<Pipeline> loaded = load(pipeline);
  if (!loaded) return kWrongUsage;
  if (const std::string why = why_not_run(*loaded, arguments.follow, is_replay); !why.empty())
    throw UsageError(why);
  if (is_replay) read_from_originals(*loaded);

  std::optional<ProgressBar> bar;
  if (is_terminal(stderr)) bar.emplace();
  const auto reload = [&, source = loaded->source] {
    Pipeline again = load_pipeline(source, load_options(pipeline));
    if (!again.problems.empty()) throw std::runtime_error(again.problems[0].message);
    if (is_replay) read_from_originals(again);
    return again;
  };
  const Summary summary = run_through_outages(
      *loaded, reload,
      {.environment = {.stop = &stop,
                       .follow = arguments.follow,
                       .restart = arguments.fresh ? Restart::Fresh : Restart::No},
       .threads = arguments.threads,
       .checkpoint_interval = std::chrono::milliseconds(arguments.checkpoint_interval),
       .observer = bar ? &*bar : nullptr});
  bar.reset();

  print_summary(summary);
  if (pipeline.json) fmt::print("{}\n", dump_exact(summary.to_json()));
  return summary.outcome == Outcome::Finished || summary.outcome == Outcome::Stopped ? kDone
                                                                                     : kFailed;
}

int reset_some(const PipelineArguments& pipeline, const std::vector<std::string>& globs) {
  const std::optional<Pipeline> loaded = load(pipeline);
  if (!loaded) return kWrongUsage;
  const std::vector<std::string> files = reset_files(*loaded, globs);
  if (files.empty()) throw UsageError("no file that the pipeline has read matches");
  if (pipeline.json) fmt::print("{}\n", dump({{"reset", true}, {"files", files}}));
  for (const std::string& file : files)
    fmt::print(stderr, "The next run reads {} again.\n", printable(file));
  return kDone;
}

}  // namespace

int run(const PipelineArguments& pipeline, const RunArguments& arguments) {
  return run_and_report(pipeline, arguments, false);
}

int replay(const PipelineArguments& pipeline) { return run_and_report(pipeline, {}, true); }

int validate(const PipelineArguments& pipeline, bool connect) {
  const std::optional<Pipeline> loaded = load(pipeline, connect);
  if (!loaded) return kWrongUsage;
  if (pipeline.json) {
    fmt::print("{}\n", dump(validation_json(*loaded)));
  } else {
    fmt::print("{} is valid: {}, {}.\n", pipeline.file,
               counted(loaded->user_stages().size(), "stage"),
               counted(loaded->rules.size(), "rule"));
    const Guarantees guarantees = guarantees_of(*loaded);
    for (const auto& [stage, level, reason] : guarantees.destinations)
      fmt::print("  {}: {}{}{}\n", printable(stage), level, reason.empty() ? "" : "; ",
                 printable(reason));
    for (const std::string& note : guarantees.notes) fmt::print("  {}\n", printable(note));
  }
  return kDone;
}

int reset(const PipelineArguments& pipeline, const std::vector<std::string>& files) {
  if (!files.empty()) return reset_some(pipeline, files);
  if (!std::filesystem::is_regular_file(pipeline.file)) {
    throw UsageError(fmt::format("there is no pipeline file {}", pipeline.file));
  }
  const std::filesystem::path folder = state_folder_of(load_options(pipeline));
  const bool has_state = exists(folder);
  if (has_state) reset_state(folder, FileSystem::real());
  if (pipeline.json) fmt::print("{}\n", dump({{"reset", has_state}, {"state", folder.native()}}));
  if (has_state) {
    fmt::print(stderr, "The next run reads everything again. Earlier output stays.\n");
  } else {
    fmt::print(stderr, "Nothing to reset: there is no state in {}.\n", folder.native());
  }
  return kDone;
}

}  // namespace headrace::cli
