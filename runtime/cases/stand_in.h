#pragma once

#include "runtime/cases/case_file.h"
#include "runtime/pipeline/pipeline.h"

namespace headrace::cases {

// Has `answers`, which must outlive the stage, take its place. Its guards still apply.
void replace_with_stand_in(PipelineStage& stage, std::span<const Answer> answers);

}  // namespace headrace::cases
