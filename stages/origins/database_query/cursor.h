#pragma once

#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "database/connection.h"
#include "runtime/json.h"

namespace headrace::database {

// How far behind the newest row a late one may still turn up, in the first cursor column.
struct LookBack {
  // A number, or a time such as `5m`.
  static std::optional<LookBack> parse(std::string_view text);

  double amount = 0;  // In seconds, for a time.
  bool has_unit = false;
  std::size_t most_rows = 0;
  bool is_by_rows = false;  // It reaches `most_rows` back, whatever their values.
};

// A position among rows that are ordered by some columns.
//
// Each pass asks for the rows after `floor_`. Without a look-back that is the last row read. With
// one it trails behind, and the rows beyond it that were read are known by their hashes.
class Cursor {
 public:
  Cursor(std::vector<std::string> columns, LookBack look_back)
      : columns_(std::move(columns)), look_back_(look_back) {}

  const std::vector<std::string>& columns() const { return columns_; }
  // `source` is SQL for a table, or a query in brackets. Throws if a cursor column has nulls.
  void check_for_nulls(Connection& connection, const std::string& source) const;
  std::unique_ptr<Rows> start_pass(Connection& connection, const std::string& source);
  // Takes each row of the pass in turn. False for one that an earlier pass read.
  bool admit(std::string_view row);
  void end_pass();
  // Rows within the look-back had to be forgotten.
  bool has_overflowed() const { return has_overflowed_; }

  Json save() const;
  void load(const Json& saved);

 private:
  struct Recent {
    long double measure;
    std::string key;
  };

  void take_key(std::string_view row);
  long double measure_of(std::string_view key);

  std::vector<std::string> columns_;
  LookBack look_back_;
  std::string floor_;  // A key: the cursor's cells, each with a tab after it.
  absl::flat_hash_set<std::uint64_t> seen_;
  bool has_overflowed_ = false;

  // Of this pass.
  std::vector<std::size_t> slots_;
  std::vector<std::string_view> cells_;
  std::string key_;
  std::string previous_key_;
  std::deque<Recent> recent_;
  long double window_ = 0;
  Memory memory_;
};

}  // namespace headrace::database
