#pragma once

#include <memory>
#include <span>
#include <string>

#include "database/odbc/link.h"

namespace headrace::database::odbc {

// PostgreSQL's driver turns `infinity` into an ordinary date, and does not tell JSON from text. So
// this asks the server for the columns' types, and has it spell the values at risk.
std::unique_ptr<Rows> query_postgres(Link& link, const std::string& sql,
                                     std::span<const Value> parameters);

}  // namespace headrace::database::odbc
