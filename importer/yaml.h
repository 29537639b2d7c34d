#pragma once

#include <string>

#include "runtime/json.h"

namespace headrace::importer {

// A map's entry with this key is written as a comment. No text of an export has this byte.
constexpr const char* kComment = "\xFF";

// Writes a map as a person would. Each text reads back exactly, and is quoted if it could pass for
// a number, a boolean or null.
std::string to_yaml(const Json& map);

}  // namespace headrace::importer
