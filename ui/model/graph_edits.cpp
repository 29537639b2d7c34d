#include <algorithm>

#include "ui/model/graph.h"

namespace headrace::ui {
namespace {

// Applies `change` to every reference to an output. An empty result removes the link or rule.
template <typename Change>
void change_ports(Json& tree, Change change) {
  for (const Json stages = value_at(tree, {"stages"});
       const auto& [name, settings] : stages.items()) {
    const Json before = as_list(value_at(settings, {"inputs"}));
    Json after = Json::array();
    for (const Json& input : before) {
      const std::string port = change(text_at(input, {}), name);
      if (!port.empty()) after.push_back(port);
    }
    if (after != before) set_at(tree, {"stages", name, "inputs"}, after.empty() ? Json() : after);
  }
  const Json rules = value_at(tree, {"rules"});
  for (const auto& [name, rule] : rules.items()) {
    const std::string before = text_at(rule, {"link"});
    const std::string after = change(before, "");
    if (after != before)
      after.empty() ? set_at(tree, {"rules", name}, nullptr)
                    : set_at(tree, {"rules", name, "link"}, after);
  }
  if (!rules.empty() && value_at(tree, {"rules"}).empty()) tree.erase("rules");
}

}  // namespace

void place_stage(Json& tree, const std::string& name, Point position) {
  set_at(tree, {"layout", name}, {std::to_string(position.x), std::to_string(position.y)});
}

std::string add_stage(Json& tree, const Json& type, Point position) {
  std::string name = unused_key(value_at(tree, {"stages"}), type.at("type"));
  Json settings{{"type", type.at("type")}};
  // What the stage cannot do without is laid out, ready to be filled in.
  for (const Json& setting : type.at("settings")) {
    const std::string key = setting.at("key");
    if (!setting.at("required")) continue;
    if (setting.at("kind") == "group")
      settings[key] = value_at(setting, {"settings", "0", "choices", "0"});
    if (setting.at("kind") == "groups") settings[key] = Json::array({Json::object()});
    if (setting.at("kind") == "named_conditions") settings[key] = {{"route", ""}};
  }
  set_at(tree, {"stages", name}, settings);
  place_stage(tree, name, position);
  return name;
}

void remove_stages(Json& tree, const std::set<std::string>& names) {
  for (const std::string& name : names) {
    set_at(tree, {"stages", name}, nullptr);
    set_at(tree, {"layout", name}, nullptr);
  }
  change_ports(tree, [&](const std::string& port, const std::string& /*to*/) {
    return names.contains(Link{port}.from()) ? "" : port;
  });
}

void rename_stage(Json& tree, const std::string& from, const std::string& to) {
  for (const char* section : {"stages", "layout"}) rename_key(tree, {section, from}, to);
  change_ports(tree, [&](const std::string& port, const std::string& /*to*/) {
    return Link{port}.from() == from ? to + port.substr(from.size()) : port;
  });
}

void rename_port(Json& tree, const std::string& from, const std::string& to) {
  change_ports(tree, [&](const std::string& port, const std::string& /*to*/) {
    return port == from ? to : port;
  });
}

void add_link(Json& tree, const Link& link) {
  Json& stage = tree["stages"][link.to];
  Json inputs = as_list(value_at(stage, {"inputs"}));
  inputs.push_back(link.port);
  if (stage.is_object() && !stage.contains("inputs")) {
    Json reordered{{"type", value_at(stage, {"type"})}, {"inputs", nullptr}};
    reordered.update(stage);
    stage = std::move(reordered);
  }
  set_at(stage, {"inputs"}, inputs);
}

void remove_link(Json& tree, const Link& link) {
  change_ports(tree, [&](const std::string& port, const std::string& to) {
    return Link{port, to} == link ? "" : port;
  });
}

Json copy_stages(const Json& tree, const Graph& graph, const std::set<std::string>& names) {
  Json copied{{"stages", value_at(tree, {"stages"})}};
  std::set<std::string> others;
  for (const GraphStage& stage : graph.stages) {
    place_stage(copied, stage.name, stage.position);
    if (!names.contains(stage.name)) others.insert(stage.name);
  }
  remove_stages(copied, others);
  return copied;
}

std::set<std::string> paste_stages(Json& tree, Json copied, const Graph& as_copied, Point shift) {
  Json taken = value_at(tree, {"stages"}).is_object() ? tree["stages"] : Json::object();
  const Json present = taken;
  for (const GraphStage& stage : as_copied.stages) taken[stage.name] = nullptr;
  std::set<std::string> names;
  for (const GraphStage& stage : as_copied.stages) {
    const std::string name =
        present.contains(stage.name) ? unused_key(taken, stage.name) : stage.name;
    taken[name] = nullptr;
    rename_stage(copied, stage.name, name);
    place_stage(tree, name, {stage.position.x + shift.x, stage.position.y + shift.y});
    names.insert(name);
  }
  for (const auto& [name, settings] : value_at(copied, {"stages"}).items())
    set_at(tree, {"stages", name}, settings);
  return names;
}

}  // namespace headrace::ui
