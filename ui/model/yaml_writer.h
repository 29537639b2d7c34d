#pragma once

#include <string>

#include "runtime/document/document.h"
#include "runtime/json.h"

// Writes YAML as a person would. `was` is the node that stood in the same place, if any; a scalar
// that it holds unchanged keeps its quotes, since they make a parameter text.
namespace headrace::ui {

std::string write_scalar(const std::string& text, bool in_flow, bool quoted = false);
std::string write_flow(const Json& value, const Node* was);
// What follows `key:` for a key at this indentation. It has no final line end.
std::string write_value(const Json& value, std::size_t indent, const Node* was);
// The lines of a map or list, the first without its indentation.
std::string write_block(const Json& value, std::size_t indent, const Node* was);

}  // namespace headrace::ui
