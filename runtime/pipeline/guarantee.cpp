#include "runtime/pipeline/guarantee.h"

#include <fmt/format.h>

#include <algorithm>

namespace headrace {
namespace {

Guarantee guarantee_of(const Traits& traits, const Traits& origin, const std::string& decider) {
  const auto at_least_once = [](std::string_view reason) {
    return Guarantee{.level = "at least once", .reason = std::string(reason)};
  };
  if (origin.delivery == Delivery::AtMostOnce)
    return {.level = "at most once", .reason = std::string(origin.delivery_reason)};
  if (traits.delivery == Delivery::AtLeastOnce) return at_least_once(traits.delivery_reason);
  if (traits.delivery == Delivery::Idempotent || traits.commits_position)
    return {.level = "exactly once"};
  if (origin.delivery == Delivery::AtLeastOnce) return at_least_once(origin.delivery_reason);
  if (!traits.transaction.empty() && traits.transaction != decider) {
    return at_least_once(
        fmt::format("only one server's commit can decide a checkpoint, and that is {}", decider));
  }
  if (origin.shares_input) {
    return {.level = "exactly once on one instance",
            .reason = "at least once when a partition moves to another after a crash"};
  }
  return {.level = "exactly once"};
}

}  // namespace

std::vector<std::string> transactions_in(const Pipeline& pipeline) {
  std::vector<std::string> names;
  for (const bool commits_position : {true, false}) {
    for (const PipelineStage& stage : pipeline.stages) {
      const Traits& traits = stage.instance->traits;
      if (traits.transaction.empty() || traits.commits_position != commits_position) continue;
      if (!std::ranges::contains(names, traits.transaction)) names.push_back(traits.transaction);
    }
  }
  std::ranges::reverse(names);
  return names;
}

Guarantees guarantees_of(const Pipeline& pipeline) {
  const Traits& origin = pipeline.stages[0].instance->traits;
  const std::vector<std::string> transactions = transactions_in(pipeline);
  Guarantees result;
  for (std::size_t index = 1; index <= pipeline.error_stage(); ++index) {
    const PipelineStage& stage = pipeline.stages[index];
    const Traits& traits = stage.instance->traits;
    if (traits.ordered && origin.shares_input) {
      result.notes.push_back(fmt::format(
          "What '{}' remembers stays with each instance, and does not follow a partition.",
          stage.name));
    }
    if (stage.type->role != Role::Destination || !traits.keeps_records) continue;
    Guarantee& guarantee = result.destinations.emplace_back(
        guarantee_of(traits, origin, transactions.empty() ? "" : transactions.back()));
    guarantee.stage = index == pipeline.error_stage() ? "error records" : stage.name;
  }
  return result;
}

}  // namespace headrace
