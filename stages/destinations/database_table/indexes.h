#pragma once

#include "stages/destinations/database_table/session.h"
#include "stages/destinations/database_table/table.h"

namespace headrace::database {

// Builds those of `options.indexes` that are not there, and whose columns are.
// Returns a column that is not there, if any.
std::optional<std::string> build_indexes(const Table& table, const TableOptions& options,
                                         Session& session);

}  // namespace headrace::database
