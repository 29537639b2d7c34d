#include "importer/graph.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "importer/stages/translators.h"
#include "record/scalar.h"
#include "runtime/document/yaml_writer.h"

namespace headrace::importer {
namespace {

// From one stage to the next, on the canvas and in Data Collector.
constexpr int kColumnWidth = 270;
constexpr int kTheirColumnWidth = 220;

struct Placed {
  Translation stage;
  std::string description;
  int x = 0;
  int y = 0;
  Strings names;  // Of the row.

  bool is(std::string_view type) const { return stage.row.front().at("type") == type; }
};

int coordinate(const std::string& text) {
  return static_cast<int>(std::lround(std::clamp(parse_double(text).value_or(0), -1e5, 1e5)));
}

// Adds what every stage may have. The first of the row checks records, and each may reject them.
void add_guards(Translation& stage) {
  const std::string on_error = stage.config.choice(
      "stageOnRecordError", {{"TO_ERROR", ""}, {"DISCARD", "discard"}, {"STOP_PIPELINE", "stop"}});
  if (stage.input_lanes.empty()) {
    if (on_error == "discard") stage.note("input that does not parse is kept as an error record");
    if (on_error == "stop")
      stage.lose("input that does not parse is an error record, and does not stop the run");
    return;
  }
  stage.row.front().update(compact(
      {{"required_fields", stage.required_fields}, {"preconditions", stage.preconditions}}));
  for (Json& step : stage.row) {
    if (!on_error.empty() && step["type"] != "to_error") step["on_error"] = on_error;
  }
}

Translation translated(Config& exported, std::string name, Migration& migration) {
  Translation stage{.migration = migration,
                    .name = std::move(name),
                    .config = exported.group("configuration"),
                    .input_lanes = exported.texts("inputLanes"),
                    .output_lanes = exported.texts("outputLanes"),
                    .event_lanes = exported.texts("eventLanes")};
  for (Config& service : exported.groups("services"))
    stage.config.append(service.group("configuration"));
  stage.required_fields = stage.config.texts("stageRequiredFields");
  for (const std::string& condition : stage.config.texts("stageRecordPreconditions"))
    stage.preconditions.push_back(trimmed(condition));
  translate(exported.text("stageName"), stage);
  add_guards(stage);
  migration.lose_unread(stage.name, stage.config);
  for (const Json& step : stage.row) {
    // RE2 refuses Java's other additions, but would read this one as plain characters.
    if (!step.contains("script") && matches(R"(.*\[[^\]\s]+&&\[.*)", dump(step)))
      stage.lose("a regular expression intersects classes with &&, which only Java does");
  }
  return stage;
}

class Linker {
 public:
  Linker(std::list<Config>& exported, Migration& migration, Graph& graph) : graph_(graph) {
    Names names;
    for (Config& source : exported) {
      Config& drawing = source.group("uiInfo");
      const std::string name =
          names.make(drawing.text("label", source.text("instanceName")), "stage");
      graph.names[source.text("instanceName")] = name;
      all_.push_back({translated(source, name, migration),
                      drawing.text("description"),
                      coordinate(drawing.text("xPos")) * kColumnWidth / kTheirColumnWidth,
                      coordinate(drawing.text("yPos")),
                      {name}});
    }
    for (Placed& placed : all_) {
      while (placed.names.size() < placed.stage.row.size())
        placed.names.push_back(names.make(placed.names[0], "stage"));
      add_links(placed);
    }
    for (Placed& placed : all_) add_stages(placed);
  }

 private:
  void add_links(const Placed& placed) {
    const Translation& stage = placed.stage;
    const std::string& last = placed.names.back();
    for (std::size_t port = 0; port < stage.output_lanes.size(); ++port) {
      const std::string& lane = stage.output_lanes[port];
      if (port < stage.outputs.size()) {
        graph_.links[lane] = stage.outputs[port].empty() ? last : last + '.' + stage.outputs[port];
      } else {
        absent_[lane] = {fmt::format("{}.output_{}", last, port + 1), false};
      }
    }
    for (const std::string& lane : stage.event_lanes) {
      if (stage.has_events) {
        graph_.links[lane] = last + ".events";
      } else {
        absent_[lane] = {last + ".events", stage.input_lanes.empty()};
      }
    }
  }

  Strings inputs_of(const Placed& placed) {
    const Translation& stage = placed.stage;
    Strings inputs;
    for (const std::string& lane : stage.input_lanes) {
      const auto absent = absent_.find(lane);
      if (const auto link = graph_.links.find(lane); link != graph_.links.end()) {
        inputs.push_back(link->second);
      } else if (absent == absent_.end()) {
        stage.note("one of its links comes from no stage, and is left out");
      } else if (placed.is("trash")) {
        stage.note(fmt::format("there is no {} to drop", absent->second.link));
      } else if (placed.is("finish") && absent->second.tells_end_of_input) {
        stage.migration.runs_once = true;
        stage.note("`mode: once` ends the run at the end of the input instead");
      } else {
        inputs.push_back(absent->second.link);
        stage.lose(fmt::format("its input {} has no counterpart", absent->second.link));
      }
    }
    return inputs;
  }

  // Further right by the stages that rows on its left have gained.
  int x_of(const Placed& placed) const {
    std::map<int, int> gained;
    for (const Placed& other : all_) {
      if (other.x >= placed.x - kColumnWidth / 2) continue;
      int& most = gained[other.x / kColumnWidth];
      most = std::max(most, static_cast<int>(other.names.size()) - 1);
    }
    int x = placed.x;
    for (const auto& column : gained) x += column.second * kColumnWidth;
    return x;
  }

  void add_stages(const Placed& placed) {
    Strings inputs = inputs_of(placed);
    const bool has_lost_inputs = inputs.empty() && !placed.stage.input_lanes.empty();
    if (has_lost_inputs && (placed.is("trash") || placed.is("finish"))) return;
    int x = x_of(placed);
    for (std::size_t at = 0; at < placed.names.size(); ++at, x += kColumnWidth) {
      const Json& settings = placed.stage.row[at];
      Json& stage = graph_.stages[placed.names[at]];
      stage = compact({{YamlWriter::kComment, at == 0 ? placed.description : ""},
                       {"type", settings.at("type")},
                       {"inputs", inputs}});
      stage.update(settings);
      graph_.layout[placed.names[at]] = {x, placed.y};
      inputs = {placed.names[at]};
    }
  }

  // An output that the counterpart of its stage does not have.
  struct Absent {
    std::string link;
    bool tells_end_of_input;
  };

  Graph& graph_;
  std::list<Placed> all_;
  std::map<std::string, Absent> absent_;
};

}  // namespace

Graph::Graph(std::list<Config>& exported, Migration& migration) {
  const Linker linker(exported, migration, *this);
}

Json error_destination(Config& exported, Migration& migration) {
  const std::string name = exported.text("stageName");
  if (name.empty() || name.ends_with("NullDTarget")) {
    migration.note("errors",
                   "error records are kept in the state folder; `errors: discard` drops them");
    return nullptr;
  }
  if (!matches(".*ToError(LocalFS|Kafka)DTarget", name)) {
    migration.lose("errors",
                   fmt::format("{} has no counterpart; error records go to the state folder",
                               name.substr(name.rfind('_') + 1)));
    return nullptr;
  }
  Translation stage{.migration = migration, .name = "errors"};
  stage.config = exported.group("configuration");
  // Error records have their own format, whatever these say.
  stage.config.forget(R"(dataFormat|dataGeneratorFormatConfig\..*|stage[A-Z]\w+)");
  translate(name, stage);
  migration.lose_unread(stage.name, stage.config);
  stage.note("each is a line of JSON, with the record as the stage that rejected it had it");
  return stage.row.front();
}

}  // namespace headrace::importer
