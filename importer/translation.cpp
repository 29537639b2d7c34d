#include "importer/translation.h"

#include <fmt/format.h>

#include <algorithm>

namespace headrace::importer {

Json& Translation::add(std::string_view type, const Json& settings) {
  Json& stage = row.emplace_back(Json{{"type", type}});
  stage.update(compact(settings));
  return stage;
}

Json& Translation::add_entry(std::string_view type, const char* map, const std::string& key,
                             Json value) {
  const bool fits = !row.empty() && row.back()["type"] == type && !row.back().contains("pattern") &&
                    !(row.back().contains(map) && row.back()[map].contains(key));
  Json& stage = fits ? row.back() : add(type);
  stage[map][key] = std::move(value);
  return stage;
}

void Translation::add_placeholder(std::string_view what) {
  lose(fmt::format("{} has no counterpart; a placeholder stands in for it", what));
  add(input_lanes.empty() && row.empty() ? "placeholder_origin"
      : output_lanes.empty()             ? "placeholder_destination"
                                         : "placeholder",
      {{"replaces", literal(what)}});
}

void Translation::require(const std::string& path) {
  if (path.find_first_of("*?") == std::string::npos &&
      !std::ranges::contains(required_fields, path)) {
    required_fields.push_back(path);
  }
}

}  // namespace headrace::importer
