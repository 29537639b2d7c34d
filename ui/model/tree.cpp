#include "ui/model/tree.h"

#include <fmt/format.h>

#include "record/scalar.h"

namespace headrace::ui {
namespace {

std::optional<std::size_t> index_of(const std::string& step) {
  const std::int64_t index = parse_integer(step).value_or(-1);
  return index < 0 ? std::nullopt : std::optional<std::size_t>(index);
}

void set_below(Json& tree, std::span<const std::string> path, Json value) {
  const std::string& step = path[0];
  const std::optional<std::size_t> index = index_of(step);
  const bool is_removal = path.size() == 1 && value.is_null();
  // The short forms: one item for a list of one, and a word for `{type: word}`.
  if (index == 0 && !tree.is_array() && !tree.is_null() && !tree.contains(step))
    tree = as_list(tree);
  if (tree.is_string()) tree = Json{{"type", tree}};
  if (tree.is_array() && index && *index < tree.size()) {
    if (is_removal) return tree.erase(*index);
  } else {
    if (!tree.is_object()) tree = Json::object();
    if (is_removal) return void(tree.erase(step));
  }
  Json& child = tree.is_array() ? tree[*index] : tree[step];
  if (path.size() > 1) return set_below(child, path.subspan(1), std::move(value));
  child = std::move(value);
}

}  // namespace

Path operator/(Path path, std::string step) {
  path.push_back(std::move(step));
  return path;
}

std::string to_string(const Path& path) { return fmt::format("{}", fmt::join(path, "/")); }

const Json& value_at(const Json& tree, const Path& path) {
  static const Json nothing;
  const Json* at = &tree;
  for (const std::string& step : path) {
    const std::optional<std::size_t> index = index_of(step);
    if (at->is_array()) {
      at = index && *index < at->size() ? &(*at)[*index] : &nothing;
    } else if (at->contains(step)) {
      at = &(*at)[step];
    } else if (index != 0 && !(at->is_string() && step == "type")) {
      at = &nothing;
    }
  }
  return *at;
}

std::string text_at(const Json& tree, const Path& path) {
  const Json& value = value_at(tree, path);
  return value.is_string() ? value.get<std::string>() : "";
}

void set_at(Json& tree, const Path& path, Json value) {
  if (!value.is_null() || !value_at(tree, parent_of(path)).is_null())
    set_below(tree, path, std::move(value));
}

void rename_key(Json& tree, const Path& path, const std::string& to) {
  const Json& map = value_at(tree, parent_of(path));
  if (!map.contains(path.back())) return;
  Json renamed = Json::object();
  for (const auto& [key, value] : map.items()) renamed[key == path.back() ? to : key] = value;
  set_at(tree, parent_of(path), std::move(renamed));
}

Json as_list(const Json& value) {
  return value.is_array() ? value : value.is_null() ? Json::array() : Json::array({value});
}

std::string unused_key(const Json& map, const std::string& base) {
  std::string key = base;
  for (int number = 2; map.contains(key); ++number) key = fmt::format("{}_{}", base, number);
  return key;
}

}  // namespace headrace::ui
