#pragma once

#include <memory>

#include "database/connection.h"

namespace headrace::database {

// Reads all of `rows` into an unnamed temporary file, which frees the database of its reader.
std::unique_ptr<Rows> spooled(std::unique_ptr<Rows> rows);

}  // namespace headrace::database
