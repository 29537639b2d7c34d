#pragma once

#include <string>
#include <string_view>

#include "record/buffer.h"
#include "record/value.h"

// One value to and from JSON text.
namespace headrace {

// Throws `FormatError`. The result depends only on `memory`.
Value parse_json(std::string_view text, Memory& memory);

// False if it holds an infinite or undefined number, which is written as null.
bool append_json(const Value& value, Buffer& out);
std::string to_json(const Value& value);

constexpr std::string_view kNotFinite = "the record holds an infinite or undefined number";

}  // namespace headrace
