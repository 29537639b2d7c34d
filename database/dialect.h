#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "database/column.h"

namespace headrace::database {

struct TableName {
  // `table`, `schema.table` or `catalog.schema.table`. A part in double quotes may hold dots.
  // Throws `std::invalid_argument`.
  static TableName parse(std::string_view text);

  std::string text() const;

  std::string catalog;
  std::string schema;
  std::string table;
};

// Where the rows of an insert go.
struct Insertion {
  TableName table;
  std::vector<std::string> columns;
  std::vector<std::string> key;  // If there is one, a row with the same key is updated instead.
};

// How one database spells SQL.
struct Dialect {
  enum Family : std::uint8_t { Sqlite, Postgres, SqlServer, Standard };

  std::string quoted(std::string_view name) const;
  std::string quoted(const TableName& table) const;
  std::string quoted_list(std::span<const std::string> names) const;
  // They count from 1, and each is used once, in order.
  std::string placeholder(std::size_t number) const;
  // The type of a new column.
  std::string_view type_for(Kind kind, bool indexed) const;
  // The key counts only with `has_upsert`. Without columns, it is for one row.
  std::string insert(const Insertion& insertion, std::size_t rows = 1) const;

  Family family = Standard;
  char quote = '"';
  std::size_t longest_name = 128;  // In bytes.
  bool numbers_placeholders = false;
  bool has_upsert = false;
  bool compares_rows = false;
  bool loads_copy_text = false;
  bool alters_in_transactions = true;
};

}  // namespace headrace::database
