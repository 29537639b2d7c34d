#pragma once

#include <optional>

#include "runtime/pipeline/pipeline.h"

namespace headrace {

// A stage as loaded, before its place in the graph is known.
struct DraftStage {
  PipelineStage stage;  // Without a type if that is unknown.
  const Node* node = nullptr;
};

// Orders the stages into `pipeline`, gives them ports and joins them. Those that cannot be
// placed are reported and left out.
void link_stages(std::vector<DraftStage> drafts, const Node& section, LoadContext& context,
                 Pipeline& pipeline);

// The port that `name` means. Throws `SyntaxError`.
std::size_t find_port(const Pipeline& pipeline, std::string_view name);

}  // namespace headrace
