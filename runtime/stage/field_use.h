#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/stage/stage.h"

// For filling in `Traits::fields`. Only a record's own fields are followed, not those within them.
namespace headrace {

// For a stage that needs these fields, and adds none.
FieldUse only_needs(std::vector<FieldPath> paths);

// Needs what `expression` reads, unless `use` adds it or the expression allows for its absence.
void need_fields_of(const Expression& expression, FieldUse& use);

// For a stage that only tests records with `condition`, and passes them on as they came.
void add_test(const Expression& condition, FieldUse& use);

// A further output, such as one for late records, passes them on as they came.
inline bool drops_others(const FieldUse& use, std::size_t output) {
  return output == 0 && use.others == FieldUse::Others::Dropped;
}

// The field that `path` starts at. Nothing for the root, an index or a wildcard.
std::optional<std::string> first_name(const FieldPath& path);

// Equal for all names that any stage may take for one another: those that differ in letter case or
// outer spaces, and the repeats of a column.
std::string loosely(std::string_view name);

}  // namespace headrace
