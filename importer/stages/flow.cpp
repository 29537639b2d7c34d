#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "importer/stages/translators.h"

namespace headrace::importer {

void stream_selector(Translation& stage) {
  Names names({"default", "events"});
  Json routes = Json::object();
  stage.outputs.assign(stage.output_lanes.size(), "default");
  std::size_t position = 0;
  for (Config& route : stage.config.groups("lanePredicates")) {
    const std::string condition = trimmed(route.text("predicate"));
    const auto lane = std::ranges::find(stage.output_lanes, route.text("outputLane"));
    const std::size_t port =
        lane == stage.output_lanes.end() ? position : lane - stage.output_lanes.begin();
    ++position;
    if (condition == "default") continue;
    // A route for one value is named after it.
    const Strings value = match(R"([^&|!]*(?:==|\beq)\s*['"]([^'"]*)['"]\s*\})", condition);
    const std::string name = value.empty()
                                 ? names.make("route " + std::to_string(position), "route")
                                 : names.make(value[1], "route");
    routes[name] = condition;
    if (port < stage.outputs.size()) stage.outputs[port] = name;
  }
  if (routes.empty()) {
    stage.outputs = {""};
  } else {
    stage.add("stream_selector", {{"routes", routes}});
  }
}

void deduplicator(Translation& stage) {
  Config& config = stage.config;
  const Strings fields = config.texts("fieldsToCompare");
  const Json most = amount(config.text("recordCountWindow", "1000000"));
  stage.add(
      "deduplicate",
      {{"fields", config.text("compareFields", "ALL_FIELDS") == "ALL_FIELDS" ? Strings() : fields},
       {"window", duration(amount(config.text("timeWindowSecs")))},
       {"window_records", most == 1'000'000 ? Json() : most},
       {"duplicates", "route"}});
  stage.outputs = {"unique", "duplicate"};
  stage.note("the records that it has seen are remembered across restarts");
}

void trash(Translation& stage) { stage.add("trash"); }

void to_error(Translation& stage) {
  Json& added = stage.add("to_error", {{"message", stage.config.text("errorMessage")}});
  if (stage.config.flag("stopPipelineOnError")) added["on_error"] = "stop";
}

void finisher(Translation& stage) {
  // Its preconditions pick the event to stop at. The other events are no errors.
  Strings all = std::exchange(stage.preconditions, {});
  if (all.size() > 1) {
    std::ranges::transform(all, all.begin(), operand);
    all = {fmt::format("${{{}}}", fmt::join(all, " && "))};
  }
  stage.add("finish", {{"condition", all.empty() ? "" : all[0]}});
}

}  // namespace headrace::importer
