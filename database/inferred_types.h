#pragma once

#include <span>
#include <string>

#include "database/connection.h"

// Columns whose type Headrace chose from their values. SQLite and PostgreSQL keep a mark on each,
// so that any later run can tell them from those that somebody declared, which are never changed.
namespace headrace::database {

// Sets `is_inferred` and `may_widen` from the marks. A column that has had no value gets
// `Kind::Any`.
void note_inferred_types(std::span<Column> columns, const TableName& table, Connection& connection);

// What follows a new column's name in its definition. `mark_inferred` completes it.
std::string inferred_type(Kind kind, bool indexed, const Dialect& dialect);
void mark_inferred(const Column& column, const TableName& table, Connection& connection);

// Within a transaction, for a column that `may_widen`. False if it must stay as it is, as when a
// view depends on it.
bool widen_column(const Column& column, Kind kind, const TableName& table, Connection& connection);

}  // namespace headrace::database
