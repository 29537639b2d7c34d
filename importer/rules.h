#pragma once

#include "importer/graph.h"

// From an export's `pipelineRules`.
namespace headrace::importer {

Json rules_section(Config& exported, const Graph& graph, Migration& migration);
Json webhooks_section(Config& exported, Migration& migration);

}  // namespace headrace::importer
