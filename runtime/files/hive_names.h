#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The names of a partitioned table's folders, as Hive spells them: `name=value`.
namespace headrace::hive {

constexpr std::string_view kNullName = "__HIVE_DEFAULT_PARTITION__";

// Escapes a value, and gives empty text the name for null. A `.` that would start a folder's name
// is escaped too, so that the value can neither hide the folder nor lead out of its parent.
void append_escaped(std::string_view value, std::string& out);

struct Key {
  std::string name;
  std::optional<std::string> value;  // Nothing for null.
};

// Nothing unless the folder's name is `name=value`. It also reads the URL escapes that DuckDB and
// Polars write.
std::optional<Key> parse_folder(std::string_view folder);
// Of those folders in a relative path that have one, outermost first.
std::vector<Key> parse_path(std::string_view path);

}  // namespace headrace::hive
