#pragma once

#include <span>

#include "record/buffer.h"
#include "record/value.h"

namespace headrace::database {

// One line for PostgreSQL's COPY, from values that were fitted to their columns.
void append_copy_row(std::span<const Value> values, Arena& arena, Buffer& out);

}  // namespace headrace::database
