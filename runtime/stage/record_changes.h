#pragma once

#include <optional>
#include <string_view>

#include "runtime/stage/work.h"

// What stages that change records have in common. A failure is noted in the `Evaluation`.
namespace headrace {

// Calls `change` on each record and emits the result. If it fails, the record is rejected as it
// was.
template <typename Change>
void change_each(Work& work, std::string_view code, Change change) {
  for (Record& record : work.records()) {
    const Record original = record.share();
    work.evaluation.start(record);
    change(record);
    if (work.evaluation.failed()) {
      work.reject(original, code, work.evaluation.error);
    } else {
      work.emit(record);
    }
  }
}

// Nothing if it fails, and then the record is rejected.
std::optional<bool> test_record(const Expression& condition, const Record& record, Work& work);

// Fails if there is none.
const Value* require_field(const FieldPath& path, const Record& record, Evaluation& evaluation);
// For a field that the record lacks, where that would count as null. A row has all of its header's
// columns, so there the name must be wrong, and this fails.
[[gnu::cold]] void refuse_unknown_column(const FieldPath& path, const Record& record,
                                         Evaluation& evaluation);
// Checks an expression's result for a field at `depth`, and parts it from the record that it may be
// in.
Value storable(Value value, int depth, Evaluation& evaluation);
// Fails if the map or list to hold it does not exist.
void assign(const FieldPath& path, const Value& value, Record& record, Evaluation& evaluation);

// For a map that takes the place of `old`. Null, having failed, if a name repeats.
const Shape* shape_or_fail(std::span<const std::string_view> names, const Value& old,
                           Evaluation& evaluation);

// Equal only for equal values of one type, also when several are appended in turn.
void append_key(const Value& value, Buffer& key, Arena& arena);

}  // namespace headrace
