#include "tests/expr/evaluate.h"

#include <fmt/format.h>

#include <vector>

#include "record/scalar.h"

namespace headrace::expr_test {
namespace {

nlohmann::json to_json(const Value& value) {
  if (value.is_null()) return nullptr;
  if (value.type() == Type::Boolean) return value.as_boolean();
  if (value.type() == Type::Integer) return value.as_integer();
  if (value.type() == Type::Double) return value.as_double();
  if (!value.is_container()) {
    Arena arena;
    return std::string(spell(value, arena));
  }
  auto json = value.is_map() ? nlohmann::json::object() : nlohmann::json::array();
  for (std::size_t slot = 0; slot < value.items().size(); ++slot) {
    (value.is_map() ? json[std::string(value.shape()->name(slot))] : json[slot]) =
        to_json(value.items()[slot]);
  }
  return json;
}

}  // namespace

Value load(const Json& json, Memory& memory, bool header) {
  if (json.is_null()) return {};
  if (json.is_boolean()) return Value::boolean(json.get<bool>());
  if (json.is_number()) return parse_number(memory.arena.copy(json.dump())).value();
  if (json.is_string()) return Value::text(memory.arena.copy(json.get<std::string>()));
  std::vector<std::string_view> names;
  std::vector<Value> values;
  for (const auto& entry : json.items()) {
    names.push_back(memory.arena.copy(entry.key()));
    values.push_back(load(entry.value(), memory));
  }
  if (json.is_array()) return Value::list(values, memory);
  Value map = Value::map(memory.shapes.of(names, header), memory);
  std::ranges::copy(values, map.own_items(memory).begin());
  return map;
}

std::string dump(const Json& json) { return nlohmann::json::parse(json.dump()).dump(); }

// This throws if a text is not valid UTF-8.
std::string dump(const Value& value) { return to_json(value).dump(); }

std::string evaluate(std::string_view source, Batch& batch, const Record& record,
                     const Scope& scope) {
  const Expression expression = Expression::compile(source, scope);
  Evaluation evaluation(batch);
  evaluation.time = absl::CivilSecond(2024, 3, 5, 7, 44, 9);
  evaluation.millisecond = 21;
  evaluation.start(record);
  const Value result = expression.evaluate(evaluation);
  return evaluation.failed() ? "failed: " + evaluation.error : dump(result);
}

std::string evaluate(std::string_view source, std::string_view record, const Scope& scope) {
  Batch batch;
  return evaluate(source, batch, {load(Json::parse(record), batch.memory)}, scope);
}

std::string refusal(std::string_view source, const Scope& scope) {
  try {
    Expression::compile(source, scope);
    return "compiled";
  } catch (const SyntaxError& error) {
    return fmt::format("{} | {} | {}", source.substr(error.offset, error.length), error.what(),
                       error.hint);
  }
}

}  // namespace headrace::expr_test
