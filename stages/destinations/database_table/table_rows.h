#pragma once

#include <absl/container/node_hash_map.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "database/connection.h"
#include "runtime/stage/work.h"
#include "stages/destinations/database_table/table.h"

namespace headrace::database {

// A batch's records, made ready for a table on the batch's own thread.
class TableRows final : public Scratch {
 public:
  // Takes the records from `first`, up to one for which the table should grow. With `has_grown`,
  // that is not `first` itself. Rejects nothing yet, since the table may change before the rows are
  // written.
  void encode(Work& work, std::shared_ptr<const Table> table, const TableOptions& options,
              std::size_t first = 0, bool has_grown = false);

  const Table* table() const { return table_.get(); }
  // The first record that it did not take.
  std::size_t end() const { return end_; }
  bool is_empty() const { return rows_.empty(); }
  std::size_t bytes() const { return bytes_; }

  void reject_misfits(Work& work);
  // Within a transaction. Rejects the rows that the database refuses.
  void insert(Connection& connection, Work& work) const {
    insert(0, rows_.size(), connection, work);
  }

 private:
  // How the records of one shape go into the table.
  struct Layout {
    Insertion insertion;
    std::vector<const Column*> columns;
    std::vector<std::size_t> key_slots;
    std::string fault;
    bool lacks_columns = false;
    std::vector<std::size_t> slots_that_may_widen;
  };
  struct Row {
    const Layout* layout;
    std::size_t record;
    std::size_t first_value;
    std::size_t text_offset;
  };
  struct Misfit {
    std::string_view code;
    std::string message;
    std::size_t record = 0;
  };

  Layout layout_for(const Shape& shape, const TableOptions& options) const;
  bool needs_growth(const Value& record, const Layout& layout, const TableOptions& options) const;
  std::optional<Misfit> add_values(const Value& record, const Layout& layout, Arena& arena);
  std::vector<RowRun> runs_of(std::size_t first, std::size_t end) const;
  void insert(std::size_t first, std::size_t end, Connection& connection, Work& work) const;

  std::shared_ptr<const Table> table_;
  absl::node_hash_map<const Shape*, Layout> layouts_;
  std::vector<Row> rows_;
  std::vector<Value> values_;
  Buffer copy_text_;
  std::vector<Misfit> misfits_;
  std::size_t bytes_ = 0;
  std::size_t end_ = 0;
};

}  // namespace headrace::database
