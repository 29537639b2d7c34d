#include "stages/destinations/database_table/indexes.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>

#include "record/text.h"

namespace headrace::database {
namespace {

// The hash keeps names apart when they are cut short, or when underscores make them alike.
std::string index_name(const std::string& table, std::span<const std::string> columns,
                       const Dialect& dialect) {
  const std::string meaning = dialect.quoted(table) + dialect.quoted_list(columns);
  const std::string hash = fmt::format("_{:08x}", XXH32(meaning.data(), meaning.size(), 0));
  const std::string words = fmt::format("{}_{}", table, fmt::join(columns, "_"));
  std::size_t length = std::min(words.size(), dialect.longest_name - hash.size());
  while (text::is_continuation(words[length])) --length;
  return words.substr(0, length) + hash;
}

}  // namespace

std::optional<std::string> build_indexes(const Table& table, const TableOptions& options,
                                         Session& session) {
  const Dialect& dialect = table.dialect();
  std::vector<std::string> present = session.connection().indexes_of(options.name);
  std::optional<std::string> missing;
  for (std::vector<std::string> columns : options.indexes) {
    const auto absent =
        std::ranges::find_if(columns, [&](const std::string& name) { return !table.find(name); });
    if (absent != columns.end()) {
      missing = *absent;
      continue;
    }
    for (std::string& name : columns) name = table.columns()[*table.find(name)].name;
    const std::string name = index_name(options.name.table, columns, dialect);
    if (std::ranges::contains(present, name)) continue;
    present.push_back(name);
    session.define(fmt::format("CREATE INDEX {} ON {} ({})", dialect.quoted(name),
                               dialect.family == Dialect::Sqlite
                                   ? dialect.quoted(options.name.table)
                                   : dialect.quoted(options.name),
                               dialect.quoted_list(columns)));
  }
  return missing;
}

}  // namespace headrace::database
