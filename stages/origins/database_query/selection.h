#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "database/connection.h"
#include "runtime/stage/stage.h"
#include "stages/origins/database_query/cursor.h"

namespace headrace::database {

struct SelectionOptions {
  Address address;
  std::optional<TableName> table;
  std::string query;  // Without a table.
  std::vector<std::string> cursor;
  LookBack look_back;
};

// The rows of a table or a query that have not been read yet.
//
// Without a cursor, a run that was cut short goes on by the table's primary key. Failing that, it
// skips the rows that it had read, if their hash shows them to be the same.
class Selection {
 public:
  Selection(const SelectionOptions& options, const Environment& environment, std::string stage);

  void load(const std::string& saved);
  std::string save() const;

  // Returns the columns.
  const std::vector<Column>& start_pass();
  bool is_in_pass() const { return rows_ != nullptr; }
  // Takes one row, and appends it unless it was read before. The pass may end instead.
  void step(Buffer& out);
  std::uint64_t rows_read() const { return count_; }

 private:
  std::string source() const;
  void use_primary_key();
  void open_rows();
  bool skip_rows_read();
  void start_over();

  const SelectionOptions& options_;
  const Environment& environment_;
  std::string stage_;
  std::unique_ptr<Connection> connection_;
  std::optional<Cursor> cursor_;
  std::uint64_t count_ = 0;
  std::uint64_t hash_ = 0;
  bool told_of_overflow_ = false;
  std::unique_ptr<Rows> rows_;
};

}  // namespace headrace::database
