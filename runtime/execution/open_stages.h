#pragma once

#include <vector>

#include "runtime/pipeline/pipeline.h"

namespace headrace {

// Closes the stages that it opened, last first.
class OpenStages {
 public:
  OpenStages() = default;
  OpenStages(const OpenStages&) = delete;
  OpenStages& operator=(const OpenStages&) = delete;
  ~OpenStages();

  void open(const PipelineStage& stage, const Opening& opening);

 private:
  std::vector<const PipelineStage*> stages_;
};

// `environment`, with what it takes from the pipeline.
Environment environment_for(const Pipeline& pipeline, Environment environment);

}  // namespace headrace
