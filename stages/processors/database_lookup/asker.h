#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "database/connection.h"
#include "database/named_query.h"
#include "stages/processors/database_lookup/answer_cache.h"

namespace headrace::database {

// One connection, which puts one query again and again.
class Asker {
 public:
  Asker(std::unique_ptr<Connection> connection, const NamedQuery& query, std::size_t most_rows)
      : connection_(std::move(connection)),
        sql_(query.sql(connection_->dialect())),
        most_rows_(most_rows) {}

  const Dialect& dialect() const { return connection_->dialect(); }
  // Throws only what is not the fault of these parameters.
  Answer ask(std::span<const Value> parameters);

 private:
  Answer read(Rows& rows);

  std::unique_ptr<Connection> connection_;
  std::string sql_;
  std::size_t most_rows_;
  std::vector<Column> columns_;
  std::shared_ptr<const RowDecoder> decoder_;
  Buffer text_;
};

}  // namespace headrace::database
