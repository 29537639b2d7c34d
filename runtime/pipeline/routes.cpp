#include "runtime/pipeline/routes.h"

#include <algorithm>

namespace headrace {

// A port comes after those that its stage reads.
Routes::Routes(const Pipeline& pipeline) : pipeline_(pipeline) {
  for (const Port& port : pipeline.ports) {
    Trail trail = port.carries_events ? Trail() : common_trail(pipeline.stages[port.stage].inputs);
    trail.stages.push_back(port.stage);
    trails_.push_back(std::move(trail));
  }
}

Routes::Trail Routes::common_trail(std::span<const std::size_t> ports) const {
  if (ports.empty()) return {};
  const Trail& first = trails_[ports.front()];
  Trail common = first;
  for (const std::size_t port : ports.subspan(1)) {
    const Trail& other = trails_[port];
    common.has_one_creator &= other.has_one_creator && other.stages.front() == first.stages.front();
    std::erase_if(common.stages, [&](std::size_t stage) {
      return !std::ranges::binary_search(other.stages, stage);
    });
  }
  return common;
}

Route Routes::through(std::span<const std::size_t> ports) const {
  const Trail trail = common_trail(ports);
  Route route;
  for (const std::size_t stage : trail.stages) {
    const std::string& name = pipeline_.stages[stage].name;
    if (route.path.empty() && trail.has_one_creator) route.creator = name;
    route.path += route.path.empty() ? name : ':' + name;
  }
  return route;
}

}  // namespace headrace
