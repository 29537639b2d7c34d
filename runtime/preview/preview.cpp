#include "runtime/preview/preview.h"

#include "runtime/execution/holders.h"
#include "runtime/execution/open_stages.h"

namespace headrace {

Preview::Preview(const Pipeline& pipeline, const Sample& sample, const StopSignal* stop)
    : Preview(
          pipeline, sample.chunk_count(),
          [&](std::size_t index, Chunk& chunk) { sample.fill(index, chunk); }, stop) {}

Preview::Preview(const Pipeline& pipeline, std::size_t chunks,
                 const std::function<void(std::size_t index, Chunk&)>& fill, const StopSignal* stop)
    : pipeline_(pipeline), flow_(pipeline) {
  const Environment environment = environment_for(pipeline, {.stop = stop, .preview = true});
  OpenStages open;
  for (const PipelineStage& stage : pipeline.user_stages()) {
    if (stage.sound && stage.type->role == Role::Processor)
      open.open(stage, {environment, stage.name});
  }
  const auto run_job = [&](const auto& start) {
    if (stop != nullptr && stop->requested()) throw Interrupted("the preview was cancelled");
    Job& job = *jobs_.emplace_back(std::make_unique<Job>(pipeline));
    job.keep_lanes = true;
    if (!start(job)) {
      jobs_.pop_back();
      return false;
    }
    for (std::size_t stage = 0; stage < pipeline.user_stages().size(); ++stage) {
      flow_.hold(job, stage, environment);
      flow_.run_stage(job, stage);
    }
    return true;
  };
  for (std::size_t index = 0; index < chunks; ++index) {
    run_job([&](Job& job) {
      fill(index, job.chunk);
      return true;
    });
  }
  Holders holders(pipeline);
  holders.note_input();
  while (run_job([&](Job& job) { return holders.fetch_due(job); }) || holders.end_next()) {
  }
}

Trace Preview::trace(bool reveal) const {
  std::vector<Job*> jobs;
  jobs.reserve(jobs_.size());
  for (const auto& job : jobs_) jobs.push_back(job.get());
  return {pipeline_, flow_.redactor(), std::move(jobs), reveal};
}

}  // namespace headrace
