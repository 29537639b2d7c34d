#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <string>
#include <vector>

#include "database/dialect.h"
#include "record/value.h"

namespace headrace::database {

struct TableOptions {
  TableName name;
  std::vector<std::string> key;
  std::vector<std::vector<std::string>> indexes;
  bool upserts = false;
  bool creates = false;
};

// A table's columns at one moment, and how fields find them. It has none if it does not exist.
class Table {
 public:
  Table(std::vector<Column> columns, const Dialect& dialect);

  const std::vector<Column>& columns() const { return columns_; }
  const Dialect& dialect() const { return dialect_; }

  // For a name in a setting: that very one, or else the only one like it.
  std::optional<std::size_t> find(std::string_view name) const;
  std::optional<std::size_t> find(const Shape& shape, std::size_t slot) const;

  // A copy, with a column for each field that has none and could have one, and with the columns
  // widened that may be. `record` is a map.
  Table grown_for(const Value& record) const;
  // Why there can be no column of this name, or nothing.
  std::string obstacle_to(std::string_view name) const;

  std::string create_sql(const TableOptions& options) const;
  std::string add_column_sql(std::size_t index, const TableOptions& options) const;

 private:
  void add(Column column);
  std::string definition(std::size_t index, const TableOptions& options) const;

  std::vector<Column> columns_;
  Dialect dialect_;
  absl::flat_hash_map<std::string, std::size_t> by_name_;
  absl::flat_hash_map<std::string, std::optional<std::size_t>> by_folded_name_;
};

}  // namespace headrace::database
