#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "database/connection.h"
#include "runtime/stage/stage.h"
#include "stages/origins/database_query/cursor.h"
#include "stages/origins/database_query/result_copy.h"

namespace headrace::database {

struct SelectionOptions {
  Address address;
  std::optional<TableName> table;
  std::string query;  // Without a table.
  std::vector<std::string> cursor;
  LookBack look_back;
  bool copies_result = false;  // Only without a cursor.
};

// The rows of a table or a query that have not been read yet.
class Selection {
 public:
  Selection(const SelectionOptions& options, const Environment& environment, std::string stage);

  // The cursor's position.
  void load(const std::string& saved);
  std::string save() const;
  // The place in the copy of the result, while rows are left there.
  void load_copy(const Json& saved);
  Json save_copy();
  const std::optional<ResultCopy>& copy() const { return copy_; }

  // Returns the columns.
  const std::vector<Column>& start_pass();
  bool is_in_pass() const { return is_in_pass_; }
  // Takes one row, and appends it unless it was read before or goes to the copy. The pass may end
  // instead.
  void step(Buffer& out);
  std::uint64_t rows_read() const { return count_; }

 private:
  std::string source() const;
  std::string whole_query() const;
  void step_through_copy(Buffer& out);
  void end_pass();

  const SelectionOptions& options_;
  const Environment& environment_;
  std::string stage_;
  std::unique_ptr<Connection> connection_;
  std::optional<Cursor> cursor_;
  std::optional<ResultCopy> copy_;
  std::uint64_t count_ = 0;
  bool is_in_pass_ = false;
  bool told_of_overflow_ = false;
  std::unique_ptr<Rows> rows_;
};

}  // namespace headrace::database
