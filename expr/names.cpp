#include "expr/names.h"

#include <fmt/format.h>

#include "expr/function.h"
#include "record/text.h"

namespace headrace::expr {
namespace {

using Names = std::map<std::string, Value, std::less<>>;

const Names& literals() {
  static const Names names{
      {"true", Value::boolean(true)}, {"false", Value::boolean(false)}, {"null", Value()}};
  return names;
}

const Names& constants() {
  static const Names names = [] {
    Names all{{"NULL", Value()},
              {"SECONDS", Value::integer(1)},
              {"MINUTES", Value::integer(60)},
              {"HOURS", Value::integer(3600)},
              {"KB", Value::integer(1'000)},
              {"MB", Value::integer(1'000'000)},
              {"GB", Value::integer(1'000'000'000)},
              {"NUMBER", Value::text("INTEGER")}};
    // Data Collector's field types, so that its expressions compile. Headrace has only some.
    for (const char* type : {"BOOLEAN", "BYTE", "BYTE_ARRAY", "CHAR", "DATE", "DATETIME", "DECIMAL",
                             "DOUBLE", "FILE_REF", "FLOAT", "INTEGER", "LIST", "LIST_MAP", "LONG",
                             "MAP", "SHORT", "STRING", "TIME", "ZONED_DATETIME"}) {
      all.emplace(type, Value::text(type));
    }
    return all;
  }();
  return names;
}

}  // namespace

std::optional<Value> find_name(std::string_view name, const Scope& scope) {
  for (const Names* names : {&literals(), &scope.parameters, &constants()}) {
    if (const auto found = names->find(name); found != names->end()) return found->second;
  }
  return std::nullopt;
}

void refuse_name(std::string_view name, Range range, const Scope& scope) {
  std::vector<std::string> known{"record"};
  for (const Names* names : {&scope.parameters, &literals(), &constants()}) {
    for (const auto& entry : *names) {
      // `date` or `type` is far more likely a field than a slip for a constant.
      if (names != &constants() || name.front() < 'a') known.push_back(entry.first);
    }
  }
  std::string hint = find_function(name) != nullptr
                         ? fmt::format("A function needs brackets: {}(...).", name)
                         : text::suggest(name, known);
  if (hint.empty()) {
    hint = scope.has_record
               ? fmt::format("Write record.{0} for a field, or '{0}' for text.", name)
               : fmt::format("Declare it as a parameter, or write '{}' for text.", name);
  }
  refuse(range, fmt::format("'{}' is not a parameter or a constant", name), hint);
}

}  // namespace headrace::expr
