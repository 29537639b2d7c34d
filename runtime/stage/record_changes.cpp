#include "runtime/stage/record_changes.h"

#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>

#include <cstring>

#include "record/scalar.h"
#include "runtime/stage/name_order.h"

namespace headrace {
namespace {

void append_tagged(Type type, std::uint32_t size, std::string_view text, Buffer& key) {
  char* next = key.reserve(1 + sizeof size + text.size());
  *next++ = static_cast<char>(type);
  std::memcpy(next, &size, sizeof size);
  next += sizeof size;
  key.advance_to(next + text.copy(next, text.size()));
}

}  // namespace

std::optional<bool> test_record(const Expression& condition, const Record& record, Work& work) {
  work.evaluation.start(record);
  const bool holds = condition.evaluate_condition(work.evaluation);
  if (!work.evaluation.failed()) return holds;
  work.reject(record, "EXPRESSION", "the condition failed: " + work.evaluation.error);
  return std::nullopt;
}

const Value* require_field(const FieldPath& path, const Record& record, Evaluation& evaluation) {
  const Value* value = path.find(record.root);
  if (value == nullptr) evaluation.fail(fmt::format("the field {} is missing", path.text()));
  return value;
}

void refuse_unknown_column(const FieldPath& path, const Record& record, Evaluation& evaluation) {
  if (record.root.is_map() && record.root.shape()->from_header() && path.depth() == 1)
    require_field(path, record, evaluation);
}

Value storable(Value value, int depth, Evaluation& evaluation) {
  if (evaluation.failed()) return {};
  if (!is_finite(value)) return evaluation.fail("the result is infinite or undefined");
  if (!value.is_container()) return value;
  if (value.depth() + depth > kMaxDepth)
    return evaluation.fail(fmt::format("it would nest deeper than {}", kMaxDepth));
  return value.copy_into(evaluation.batch.memory);
}

void assign(const FieldPath& path, const Value& value, Record& record, Evaluation& evaluation) {
  if (evaluation.failed()) return;
  if (path.depth() + (value.is_container() ? value.depth() : 0) > kMaxDepth) {
    evaluation.fail(fmt::format("{} would nest deeper than {}", path.text(), kMaxDepth));
  } else if (!path.set(record.root, value, evaluation.batch.memory)) {
    evaluation.fail(fmt::format("the map or list to hold {} does not exist", path.text()));
  }
}

const Shape* shape_or_fail(std::span<const std::string_view> names, const Value& old,
                           Evaluation& evaluation) {
  if (const Shape* shape =
          evaluation.batch.memory.shapes.of(names, old.is_map() && old.shape()->from_header()))
    return shape;
  absl::flat_hash_set<std::string_view> seen;
  for (const std::string_view name : names) {
    if (!seen.insert(name).second)
      evaluation.fail(fmt::format("two fields would both be named '{}'", name));
  }
  return nullptr;
}

void append_key(const Value& value, Buffer& key, Arena& arena) {
  if (!value.is_container()) {
    const std::string_view text = value.is_text() ? value.as_text() : spell(value, arena);
    return append_tagged(value.type(), text.size(), text, key);
  }
  append_tagged(value.type(), value.items().size(), {}, key);
  for (const std::uint32_t slot : slots_by_name(value)) {
    if (value.is_map()) append_key(Value::text(value.shape()->name(slot)), key, arena);
    append_key(value.items()[slot], key, arena);
  }
}

}  // namespace headrace
