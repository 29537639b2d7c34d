#pragma once

#include <string_view>

#include "record/value.h"

namespace headrace::expr {

// Data Collector's name for the value's type. To it, a null of no known type is a STRING.
std::string_view field_type(const Value& value);

}  // namespace headrace::expr
