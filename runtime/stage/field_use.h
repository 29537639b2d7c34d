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

// The field that `path` starts at. Nothing for the root, an index or a wildcard.
std::optional<std::string> first_name(const FieldPath& path);

// Equal for all names that any stage may take for one another: those that differ in letter case or
// outer spaces, and the repeats of a column.
std::string loosely(std::string_view name);

}  // namespace headrace
