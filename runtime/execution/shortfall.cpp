#include "runtime/execution/shortfall.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/pipeline/pipeline.h"

namespace headrace {
namespace {

std::string excess_of(std::uint64_t errors, std::uint64_t total, std::string_view what,
                      const Threshold& limit) {
  const double most =
      limit.is_percentage ? limit.amount * static_cast<double>(total) / 100 : limit.amount;
  if (static_cast<double>(errors) <= most) return {};
  return fmt::format("{} of {} {} were rejected, which is more than `max_errors` ({}{})", errors,
                     total, what, limit.amount, limit.is_percentage ? "%" : "");
}

// Groups are so few beside the records read that the loss of them all would not show in the total.
std::string excess_among_groups(const Summary& summary) {
  const Pipeline& pipeline = *summary.pipeline;
  std::vector<std::uint64_t> groups_before(pipeline.ports.size());
  for (std::size_t index = 0; index < summary.stages.size(); ++index) {
    const PipelineStage& stage = pipeline.stages[index];
    const StageCounts& counts = summary.stages[index];
    std::uint64_t groups = 0;
    for (const std::size_t port : stage.inputs) groups = std::max(groups, groups_before[port]);
    if (groups > 0) {
      std::string excess =
          excess_of(counts.errors, std::max(groups, counts.in), "groups", pipeline.max_errors);
      if (!excess.empty()) return excess;
    }
    std::ranges::fill(std::span(groups_before).subspan(stage.first_port, stage.port_count), groups);
    if (counts.merged > 0) groups_before[stage.first_port] = summary.ports[stage.first_port];
  }
  return {};
}

}  // namespace

std::string shortfall_of(const Summary& summary) {
  if (summary.progress.files_failed > 0)
    return fmt::format("{} file(s) could not be read", summary.progress.files_failed);
  const Totals totals = summary.totals();
  const std::uint64_t records =
      totals.read + totals.created - std::min<std::int64_t>(totals.held, 0);
  const std::string excess =
      excess_of(totals.errors, records, "records", summary.pipeline->max_errors);
  return excess.empty() ? excess_among_groups(summary) : excess;
}

}  // namespace headrace
