#include "ui/model/graph.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "record/scalar.h"

namespace headrace::ui {
namespace {

// Besides those of its routes.
Json outputs_of(const Json& type, const Json& settings) {
  const Json& named = value_at(settings, {"outputs"});
  const auto is_name = [](const Json& output) { return output.is_string(); };
  if (named.is_array() && !named.empty() && std::ranges::all_of(named, is_name)) return named;
  for (const Json& choice : type.value("outputs_when", Json::array())) {
    if (value_at(settings, {choice.at("key").get<std::string>()}) == choice.at("value"))
      return choice.at("outputs");
  }
  return type.at("outputs");
}

GraphStage read_stage(const std::string& name, const Json& settings, const Json& catalogue) {
  GraphStage stage{name, text_at(settings, {"type"}), "processor", {name}};
  const Json& type = stage_type(catalogue, stage.type);
  if (type.is_null()) return stage;
  stage.role = type.at("role");
  stage.has_events = type.at("events");
  stage.ports.clear();
  for (const Json& setting : type.at("settings")) {
    const Json& routes = value_at(settings, {setting.at("key").get<std::string>()});
    if (setting.at("kind") != "named_conditions" || !routes.is_object()) continue;
    for (const auto& route : routes.items()) stage.ports.push_back(name + '.' + route.key());
  }
  for (const Json& output : outputs_of(type, settings)) {
    stage.ports.push_back(output.empty() || output == "" ? name
                                                         : name + '.' + output.get<std::string>());
  }
  return stage;
}

std::optional<Point> saved_position(const Json& tree, const std::string& name) {
  const Json& place = value_at(tree, {"layout", name});
  const auto x = parse_double(text_at(place, {"0"}));
  const auto y = parse_double(text_at(place, {"1"}));
  if (!x || !y || std::abs(*x) > 1e6 || std::abs(*y) > 1e6) return std::nullopt;
  return Point{static_cast<int>(*x), static_cast<int>(*y)};
}

}  // namespace

const Json& stage_type(const Json& catalogue, const std::string& type) {
  for (const Json& entry : value_at(catalogue, {"stages"})) {
    if (entry.at("type") == type) return entry;
  }
  return value_at(catalogue, {"no such type"});
}

Graph::Graph(const Json& tree, const Json& catalogue) {
  const Json& section = value_at(tree, {"stages"});
  if (!section.is_object()) return;
  for (const auto& [name, settings] : section.items()) {
    stages.push_back(read_stage(name, settings, catalogue));
    for (const Json& input : as_list(value_at(settings, {"inputs"}))) {
      if (!input.is_string()) continue;
      if (const Link link{input, name}; section.contains(link.from())) links.push_back(link);
    }
  }
  std::vector<GraphStage*> unplaced;
  for (GraphStage& stage : stages) {
    const std::optional<Point> saved = saved_position(tree, stage.name);
    stage.position = saved.value_or(Point{-1'000'000, -1'000'000});
    if (!saved) unplaced.push_back(&stage);
  }
  if (unplaced.empty()) return;
  const std::map<std::string, Point> places = arranged();
  for (GraphStage* stage : unplaced) stage->position = free_place(places.at(stage->name));
}

const GraphStage* Graph::find(const std::string& name) const {
  const auto found = std::ranges::find(stages, name, &GraphStage::name);
  return found == stages.end() ? nullptr : &*found;
}

bool Graph::leads_to(const std::string& from, const std::string& to,
                     std::set<std::string>& seen) const {
  if (from == to) return true;
  return seen.insert(from).second && std::ranges::any_of(links, [&](const Link& link) {
           return link.from() == from && leads_to(link.to, to, seen);
         });
}

std::vector<std::string> Graph::ports_into(const std::string& stage) const {
  std::vector<std::string> ports;
  for (const Link& link : links) {
    if (link.to == stage) ports.push_back(link.port);
  }
  return ports;
}

std::string Graph::refusal(const Link& link) const {
  std::set<std::string> seen;
  if (find(link.to)->role == "origin")
    return fmt::format("{} is an origin, so it takes no input.", link.to);
  if (std::ranges::contains(links, link))
    return fmt::format("{} is already linked to {}.", link.port, link.to);
  if (leads_to(link.to, link.from(), seen))
    return "That link would close a loop; records flow one way.";
  return "";
}

std::string Graph::open_port(const std::string& stage) const {
  for (const GraphStage& candidate : stages) {
    if (!stage.empty() && candidate.name != stage) continue;
    for (const std::string& port : candidate.ports) {
      if (!std::ranges::contains(links, port, &Link::port)) return port;
    }
  }
  return "";
}

std::map<std::string, Point> Graph::arranged() const {
  std::map<std::string, std::size_t> column;
  // The bound on rounds is for a file whose links form a loop.
  bool moved = true;
  for (std::size_t round = 0; moved && round < stages.size(); ++round) {
    moved = false;
    for (const Link& link : links) {
      const std::size_t least = column[link.from()] + 1;
      if (column[link.to] >= least || least >= stages.size()) continue;
      column[link.to] = least;
      moved = true;
    }
  }
  std::map<std::size_t, std::vector<std::string>> columns;
  for (const GraphStage& stage : stages) columns[column[stage.name]].push_back(stage.name);

  // Each stage goes level with its inputs, as far as those above it allow.
  std::map<std::string, Point> places;
  for (const auto& [number, names] : columns) {
    std::vector<std::pair<int, std::string>> wishes;
    for (const std::string& name : names) {
      int sum = 0;
      int count = 0;
      for (const Link& link : links) {
        if (link.to != name || !places.contains(link.from())) continue;
        const std::vector<std::string>& ports = find(link.from())->ports;
        const auto port = static_cast<int>(std::ranges::find(ports, link.port) - ports.begin());
        sum += places[link.from()].y +
               (2 * port - std::max<int>(std::ssize(ports) - 1, 0)) * kRowHeight / 2;
        ++count;
      }
      wishes.emplace_back(count == 0 ? 0 : sum / count, name);
    }
    std::ranges::stable_sort(wishes, {}, &std::pair<int, std::string>::first);
    int highest = wishes[0].first;
    for (const auto& [y, name] : wishes) {
      places[name] = {static_cast<int>(number) * kColumnWidth, std::max(y, highest)};
      highest = places[name].y + kRowHeight;
    }
  }
  return places;
}

Point Graph::free_place(Point wanted) const {
  const auto covers = [&](const GraphStage& stage) {
    return std::abs(stage.position.x - wanted.x) < kColumnWidth * 2 / 3 &&
           std::abs(stage.position.y - wanted.y) < kRowHeight * 2 / 3;
  };
  while (std::ranges::any_of(stages, covers)) wanted.y += kRowHeight;
  return wanted;
}

}  // namespace headrace::ui
