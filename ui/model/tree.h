#pragma once

#include <string>
#include <vector>

#include "runtime/json.h"

// A pipeline file as plain data: maps, lists, nulls, and every scalar as text.
namespace headrace::ui {

using Path = std::vector<std::string>;

Path operator/(Path path, std::string step);
inline Path parent_of(const Path& path) { return {path.begin(), path.end() - 1}; }
// As the `setting` of a problem spells it.
std::string to_string(const Path& path);

// Null where the path leads nowhere. The result is within `tree`, so `path` may be a temporary.
#if __has_cpp_attribute(gnu::no_dangling)
[[gnu::no_dangling]]
#endif
const Json& value_at(const Json& tree, const Path& path);
// Empty unless it is a scalar.
std::string text_at(const Json& tree, const Path& path);
// Makes the maps on the way. Null removes the entry.
void set_at(Json& tree, const Path& path, Json value);
// Of the entry at `path`, if there is one. It keeps its place.
void rename_key(Json& tree, const Path& path, const std::string& to);

// A lone value counts as a list of one, as it does in a pipeline file.
Json as_list(const Json& value);
// `base`, or with the first number that `map` lacks.
std::string unused_key(const Json& map, const std::string& base);

}  // namespace headrace::ui
