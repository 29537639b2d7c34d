#pragma once

#include <optional>

#include "cli/commands.h"
#include "runtime/pipeline/pipeline.h"

namespace headrace::cli {

// From NAME=VALUE. Throws `UsageError`.
std::map<std::string, std::string> parse_assignments(const std::vector<std::string>& assignments);
LoadOptions load_options(const PipelineArguments& arguments);

// Nothing if it has problems, which are then printed.
std::optional<Pipeline> load(const PipelineArguments& arguments, bool connect = false);

}  // namespace headrace::cli
