#include "runtime/pipeline/whole_input.h"

#include <fmt/format.h>

#include <algorithm>

namespace headrace {
namespace {

const PipelineStage* first_with(const Pipeline& pipeline, bool Traits::* trait) {
  const auto found = std::ranges::find_if(
      pipeline.stages, [&](const PipelineStage& stage) { return stage.instance->traits.*trait; });
  return found != pipeline.stages.end() ? &*found : nullptr;
}

bool takes_events_of_a_destination(const Pipeline& pipeline, const PipelineStage& taker) {
  std::vector<bool> reached(pipeline.stages.size());
  for (std::size_t index = 0; index < reached.size(); ++index) {
    for (const std::size_t port : pipeline.stages[index].inputs) {
      const std::size_t from = pipeline.ports[port].stage;
      if (reached[from] || pipeline.stages[from].type->role == Role::Destination)
        reached[index] = true;
    }
  }
  return reached[&taker - pipeline.stages.data()];
}

// What reading the whole input on every run would do to another stage.
std::string conflict_with_replacing(const Pipeline& pipeline, const PipelineStage& stage) {
  const Traits& traits = stage.instance->traits;
  if (traits.consumes_input) return "does not leave its input in place";
  if (traits.may_refuse && !traits.replaces && traits.delivery != Delivery::Idempotent)
    return "would get the same records each time";
  if (takes_events_of_a_destination(pipeline, stage))
    return traits.replaces ? "takes a destination's events, which come too late for it" : "";
  if (traits.writes && !traits.replaces) {
    return "appends, and would lose the files of earlier runs. Give it a `mode` that replaces, or "
           "a pipeline of its own";
  }
  return {};
}

}  // namespace

bool replaces_output(const Pipeline& pipeline) {
  return first_with(pipeline, &Traits::replaces) != nullptr;
}

std::string why_not_run(const Pipeline& pipeline, bool follow, bool replay) {
  const PipelineStage* replacer = first_with(pipeline, &Traits::replaces);
  if (replacer != nullptr && replay) {
    return fmt::format(
        "'{}' would replace its output with the replayed records alone. Run the pipeline again "
        "instead: it reads its whole input each time",
        replacer->name);
  }
  if (!follow || first_with(pipeline, &Traits::ends_run) != nullptr) return {};
  if (replacer != nullptr) {
    return fmt::format("'{}' replaces its output at the end of the input, and following has none",
                       replacer->name);
  }
  if (const PipelineStage* stage = first_with(pipeline, &Traits::needs_end)) {
    return fmt::format(
        "'{}' has its result at the end of the input, and following has none. Give it a `window`",
        stage->name);
  }
  return {};
}

void check_whole_input(Pipeline& pipeline, Settings& top) {
  if (const std::string why = why_not_run(pipeline, pipeline.supervision.follow, false);
      !why.empty()) {
    if (top.given("mode")) top.problem("mode", why);
    pipeline.supervision.follow = false;
  }
  const PipelineStage* replacer = first_with(pipeline, &Traits::replaces);
  if (replacer == nullptr) return;
  if (pipeline.stages[pipeline.error_stage()].instance->traits.replaces) {
    top.problem("errors", "error records are added, and replace nothing", "Leave out `mode`.");
    return;
  }
  for (const PipelineStage& stage : pipeline.user_stages()) {
    const std::string conflict = conflict_with_replacing(pipeline, stage);
    if (conflict.empty()) continue;
    top.problem("stages",
                fmt::format("'{}' replaces its output, so every run reads the whole input, but "
                            "'{}' {}",
                            replacer->name, stage.name, conflict));
  }
}

}  // namespace headrace
