#pragma once

#include <sqlite3.h>

#include <span>
#include <vector>

#include "database/column.h"
#include "record/buffer.h"
#include "record/value.h"

// Values to and from SQLite, which has five storage classes and takes a column's type as a hint.
namespace headrace::database::sqlite {

std::vector<Column> columns_of(sqlite3_stmt* statement);
void append_row(sqlite3_stmt* statement, std::span<const Column> columns, Buffer& out);
// Returns SQLite's result code. With `SQLITE_STATIC`, text must outlive the statement's steps.
int bind(sqlite3_stmt* statement, std::span<const Value> values, sqlite3_destructor_type lifetime);

}  // namespace headrace::database::sqlite
