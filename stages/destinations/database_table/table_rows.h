#pragma once

#include <absl/container/node_hash_map.h>

#include <memory>
#include <string>
#include <vector>

#include "database/connection.h"
#include "runtime/stage/work.h"
#include "stages/destinations/database_table/table.h"

namespace headrace::database {

// A batch's records, made ready for a table on the batch's own thread.
class TableRows final : public Scratch {
 public:
  // Rejects nothing yet, since the table may change before the rows are written.
  void encode(Work& work, std::shared_ptr<const Table> table, const TableOptions& options);

  const Table* table() const { return table_.get(); }
  bool lacks_columns() const { return lacks_columns_; }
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
  };
  struct Row {
    const Layout* layout;
    std::size_t record;
    std::size_t first_value;
    std::size_t text_offset;
  };
  struct Misfit {
    std::size_t record;
    std::string_view code;
    std::string message;
  };

  Layout layout_for(const Shape& shape, const TableOptions& options);
  std::string add_values(const Value& record, const Layout& layout, const TableOptions& options,
                         Arena& arena);
  std::vector<RowRun> runs_of(std::size_t first, std::size_t end) const;
  void insert(std::size_t first, std::size_t end, Connection& connection, Work& work) const;

  std::shared_ptr<const Table> table_;
  absl::node_hash_map<const Shape*, Layout> layouts_;
  std::vector<Row> rows_;
  std::vector<Value> values_;
  Buffer copy_text_;
  std::vector<Misfit> misfits_;
  std::size_t bytes_ = 0;
  bool lacks_columns_ = false;
};

}  // namespace headrace::database
