#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "record/value.h"
#include "runtime/document/document.h"

// How a case spells values: as YAML does, and as `{$type: text}` for the types that YAML lacks.
namespace headrace::cases {

// A case that is wrong as written, whatever the pipeline does with its records.
struct CaseError : std::invalid_argument {
  CaseError(std::size_t offset, const std::string& message, std::string hint = {})
      : std::invalid_argument(message), offset(offset), hint(std::move(hint)) {}

  std::size_t offset;  // In the file of cases.
  std::string hint;
};

// Among a record's fields, this holds its attributes.
constexpr std::string_view kAttributesKey = "$attributes";

// The entry of a map such as `{$datetime: ...}`, or else null.
const Node* keyword_in(const Node& node);
// The field that a map's key names. One that starts with `$` is written with two.
std::string_view field_name(const Node& entry);
Value read_value(const Node& node, Memory& memory);

// These give one line of YAML, which reads back as it was.
std::string write_value(const Value& value);
std::string write_key(std::string_view name);
std::string write_field_name(std::string_view name);
std::string flow_map(const std::vector<std::string>& entries);
std::string flow_list(const std::vector<std::string>& items);

}  // namespace headrace::cases
