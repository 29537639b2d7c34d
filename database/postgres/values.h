#pragma once

#include <libpq-fe.h>

#include <span>
#include <string>
#include <vector>

#include "database/column.h"
#include "record/buffer.h"
#include "record/value.h"

// Values to and from PostgreSQL, in its text format.
namespace headrace::database::postgres {

std::vector<Column> columns_of(const PGresult* result);
// The only row of `result`.
void append_row(const PGresult* result, std::span<const Column> columns, Buffer& out);

// As libpq takes them. They have no type, so the server reads each as its place demands.
std::vector<const char*> spell_parameters(std::span<const Value> values, Arena& arena);

}  // namespace headrace::database::postgres
