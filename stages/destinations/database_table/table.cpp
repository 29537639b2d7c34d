#include "stages/destinations/database_table/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "database/fit.h"
#include "database/inferred_types.h"
#include "record/text.h"

namespace headrace::database {
namespace {

// Every database takes this many. Keys that never repeat would go on to its limit, and stop the
// run.
constexpr std::size_t kMostColumns = 1000;

}  // namespace

Table::Table(std::vector<Column> columns, const Dialect& dialect) : dialect_(dialect) {
  for (Column& column : columns) add(std::move(column));
}

void Table::add(Column column) {
  by_name_.emplace(column.name, columns_.size());
  const auto [alike, is_first] = by_folded_name_.emplace(text::fold(column.name), columns_.size());
  if (!is_first) alike->second = std::nullopt;
  columns_.push_back(std::move(column));
}

std::optional<std::size_t> Table::find(std::string_view name) const {
  if (const auto same = by_name_.find(std::string(name)); same != by_name_.end())
    return same->second;
  const auto alike = by_folded_name_.find(text::fold(name));
  return alike != by_folded_name_.end() ? alike->second : std::nullopt;
}

std::optional<std::size_t> Table::find(const Shape& shape, std::size_t slot) const {
  const std::optional<std::size_t> found = find(shape.name(slot));
  if (!found || columns_[*found].name == shape.name(slot)) return found;
  // To these, names that differ only in case are the same.
  if (dialect_.family == Dialect::Sqlite || dialect_.family == Dialect::SqlServer) return found;
  const bool is_taken = std::ranges::contains(shape.names(), columns_[*found].name);
  return shape.from_header() && !is_taken ? found : std::nullopt;
}

std::string Table::obstacle_to(std::string_view name) const {
  if (name.empty() || name.contains('\0')) return "a column's name cannot be empty or hold NUL";
  if (name.size() > dialect_.longest_name)
    return fmt::format("a column's name has at most {} bytes", dialect_.longest_name);
  if (columns_.size() >= kMostColumns)
    return fmt::format("no column is added beyond {}", kMostColumns);
  return {};
}

Table Table::grown_for(const Value& record) const {
  Table grown = *this;
  const Shape& shape = *record.shape();
  for (std::size_t slot = 0; slot < shape.size(); ++slot) {
    std::optional<std::size_t> index = grown.find(shape, slot);
    if (!index && grown.obstacle_to(shape.name(slot)).empty()) {
      index = grown.columns_.size();
      grown.add({.name = std::string(shape.name(slot)), .may_widen = true});
    }
    if (!index || !grown.columns_[*index].may_widen) continue;
    Kind& kind = grown.columns_[*index].kind;
    kind = widened(kind, record.items()[slot], dialect_);
  }
  return grown;
}

std::string Table::definition(std::size_t index, const TableOptions& options) const {
  const auto has_it = [&](const std::vector<std::string>& names) {
    return std::ranges::any_of(names, [&](const std::string& name) { return find(name) == index; });
  };
  const bool in_key = has_it(options.key);
  const bool is_indexed = in_key || std::ranges::any_of(options.indexes, has_it);
  return fmt::format("{} {}{}", dialect_.quoted(columns_[index].name),
                     inferred_type(columns_[index].kind, is_indexed, dialect_),
                     in_key ? " NOT NULL" : "");
}

std::string Table::create_sql(const TableOptions& options) const {
  std::vector<std::string> parts;
  parts.reserve(columns_.size() + 1);
  for (std::size_t index = 0; index < columns_.size(); ++index)
    parts.push_back(definition(index, options));
  std::vector<std::string> key = options.key;
  for (std::string& name : key) name = columns_[find(name).value()].name;
  if (!key.empty()) parts.push_back(fmt::format("PRIMARY KEY ({})", dialect_.quoted_list(key)));
  return fmt::format("CREATE TABLE {} ({})", dialect_.quoted(options.name), fmt::join(parts, ", "));
}

std::string Table::add_column_sql(std::size_t index, const TableOptions& options) const {
  return fmt::format("ALTER TABLE {} ADD {}{}", dialect_.quoted(options.name),
                     dialect_.family == Dialect::Postgres ? "IF NOT EXISTS " : "",
                     definition(index, options));
}

}  // namespace headrace::database
