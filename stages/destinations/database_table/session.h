#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "database/connection.h"
#include "runtime/stage/stage.h"

namespace headrace::database {

// A run's connection to one database, for all of its tables there. Each transaction also stores a
// receipt in a side table, by which a later run can tell whether it was committed.
class Session final : public Transaction {
 public:
  Session(Address address, ConnectOptions::Intent intent, const Environment& environment);

  const Dialect& dialect() const { return connection_->dialect(); }
  // For looking only.
  Connection& connection() { return *connection_; }
  // Nothing if there is no such table.
  std::optional<std::vector<Column>> columns_of(const TableName& table);

  // Within the transaction, which it begins if need be.
  Connection& writer();
  void count_written(std::size_t bytes) { bytes_written_ += bytes; }
  // Creates or alters a table or an index.
  void define(const std::string& sql);

  // Before any write. The transaction will start by emptying the table, and lasts through every
  // checkpoint until `release`. Without that, closing the connection undoes it all.
  void replace(const TableName& table);
  void release();

  std::string prepare() override;
  void commit() override;
  bool was_committed(const std::string& receipt) override;
  bool is_due() const override;

 private:
  void enrol();
  void empty(const TableName& table);
  std::vector<std::string> stored_receipts();
  std::string placeholder(std::size_t number) const { return dialect().placeholder(number); }

  Address address_;
  std::string instance_;
  std::unique_ptr<Connection> connection_;
  bool is_enrolled_ = false;
  bool in_transaction_ = false;
  std::vector<TableName> to_empty_;
  std::atomic<bool> is_held_ = false;
  std::atomic<std::size_t> bytes_written_ = 0;
};

}  // namespace headrace::database
