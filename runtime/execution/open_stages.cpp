#include "runtime/execution/open_stages.h"

#include "runtime/errors/replay.h"
#include "runtime/log.h"

namespace headrace {

OpenStages::~OpenStages() {
  for (auto stage = stages_.rbegin(); stage != stages_.rend(); ++stage) {
    try {
      (*stage)->instance->close();
    } catch (const std::exception& error) {
      log(Level::Warning, (*stage)->name, error.what());
    }
  }
}

void OpenStages::open(const PipelineStage& stage, const Opening& opening) {
  stage.instance->open(opening);
  stages_.push_back(&stage);
}

Environment environment_for(const Pipeline& pipeline, Environment environment) {
  environment.replay = pipeline.stages[0].owner == kReplayOwner;
  environment.state_folder = pipeline.state_folder;
  environment.parameters = pipeline.parameters;
  environment.output_folders.push_back({pipeline.state_folder, "state.db"});
  for (const PipelineStage& stage : pipeline.stages) {
    if (stage.instance && stage.instance->traits.writes) {
      environment.output_folders.push_back(*stage.instance->traits.writes);
    }
  }
  return environment;
}

}  // namespace headrace
