#include "expr/access.h"
#include "expr/call.h"
#include "expr/compare.h"
#include "expr/field_type.h"

// The `f:` functions, for the stages that visit many fields.
namespace headrace::expr {
namespace {

Text path_of(Evaluation& evaluation, const VisitedField& field) {
  return evaluation.batch.memory.arena.copy(field.path());
}

std::int64_t index(Evaluation& evaluation) {
  const VisitedField& field = *evaluation.field;
  return field.parent != nullptr && field.parent->value->is_list() ? std::int64_t{field.slot} : -1;
}

Value parent(Evaluation& evaluation) {
  const VisitedField* holder = evaluation.field->parent;
  return holder != nullptr ? *holder->value : Value();
}

Value parent_path(Evaluation& evaluation) {
  const VisitedField* holder = evaluation.field->parent;
  return holder != nullptr ? Value::text(path_of(evaluation, *holder)) : Value();
}

const Value* sibling(Evaluation& evaluation, Text name) {
  const VisitedField* holder = evaluation.field->parent;
  return holder != nullptr ? holder->value->field(name) : nullptr;
}

bool has_sibling_with_value(Evaluation& evaluation, Text name, Value wanted) {
  const Value* value = sibling(evaluation, name);
  return value != nullptr && are_same(evaluation, *value, wanted);
}

}  // namespace

std::span<const Function> field_functions() {
  constexpr Needs kField = Needs::Field;
  constexpr Needs kAround = Needs::FieldsAround;
  static const Function functions[] = {
      {"f:value()", "In a stage that visits many fields, the value of the one that it is at.",
       +[](Evaluation& e) { return *e.field->value; }, kField},
      {"f:type()", "That field's type, such as STRING or LONG.",
       +[](Evaluation& e) { return field_type(*e.field->value); }, kField},
      {"f:name()", "That field's name. For a list's item it is the index, as text.",
       +[](Evaluation& e) { return e.field->name(e.batch.memory.arena); }, Needs::FieldName},
      {"f:path()", "That field's path.", +[](Evaluation& e) { return path_of(e, *e.field); },
       kField},
      {"f:index()", "That field's index in its list, or -1 if it is not in a list.", index, kField},
      {"f:attribute(name)", "Null, because fields carry no attributes.",
       +[](Evaluation&, Text) { return Value(); }, kField},
      {"f:parent()", "The map or list that holds the field, or null for the root.", parent,
       kAround},
      {"f:parentPath()", "The path of that map or list, or null for the root.", parent_path,
       kAround},
      {"f:getSiblingWithName(name)", "The value of that field of the same map, or null.",
       +[](Evaluation& e, Text name) { return value_or_null(sibling(e, name)); }, kAround},
      {"f:hasSiblingWithName(name)", "Whether the same map has a field of that name.",
       +[](Evaluation& e, Text name) { return sibling(e, name) != nullptr; }, kAround},
      {"f:hasSiblingWithValue(name, value)",
       "Whether that field of the same map has the value. Text never equals a number here.",
       has_sibling_with_value, kAround},
  };
  return functions;
}

}  // namespace headrace::expr
