// What users write in a pipeline file, which is UTF-8 by the time that it is parsed.
#include <absl/time/time.h>

#include <optional>

#include "expr/expression.h"
#include "formats/byte_scan.h"
#include "formats/json/json_text.h"
#include "fuzz/fuzz.h"
#include "record/date_pattern/date_pattern.h"
#include "record/field_path.h"
#include "record/iso8601.h"

namespace headrace::fuzz {
namespace {

Value sample_record(Memory& memory) {
  return parse_json(R"({"a":"Zoë, 12","n":-9223372036854775808,"d":1.50,"e":"","t":true,"z":null,
                        "l":[1,"x",[2],{"k":"v"}],"m":{"a":{"b":7},"km/h":1e300}})",
                    memory);
}

// Nothing if it is refused.
template <typename Parse>
auto parsed(std::string_view source, Parse parse) -> std::optional<decltype(parse())> {
  try {
    return parse();
  } catch (const SyntaxError& error) {
    require(error.offset + error.length <= source.size(), "a fault lies within the source");
    require(is_valid_utf8(error.what()) && is_valid_utf8(error.hint), "a message is UTF-8");
    return std::nullopt;
  }
}

const absl::TimeZone& berlin() {
  static const absl::TimeZone kZone = [] {
    absl::TimeZone zone;
    require(absl::LoadTimeZone("Europe/Berlin", &zone), "time zones are installed");
    return zone;
  }();
  return kZone;
}

}  // namespace

void field_path(std::string_view input) {
  if (!is_valid_utf8(input)) return;
  Memory memory;
  const Value named = Value::map({{input, Value::boolean(true)}}, memory);
  require(FieldPath().child(input).find(named) != nullptr, "every name has a path");

  const auto path = parsed(input, [&] { return FieldPath::parse(input); });
  if (!path) return;
  Value root = sample_record(memory);
  const std::string before = to_json(root);
  Value changed = root.share();
  bool is_visited = false;
  path->visit_alike(root, [&](const Value&) { is_visited = true; });
  require(is_visited || path->find(root) == nullptr, "a mask covers what the path finds");
  path->change_alike(changed, memory, [](Value& value) { value = {}; });
  if (!path->has_wildcards() && path->set(changed, Value::integer(42), memory)) {
    const Value* found = path->find(changed);
    require(found != nullptr && *found == Value::integer(42), "what is set is found");
  }
  require(to_json(root) == before, "a change to a shared record leaves the other alone");
}

void expression(std::string_view input) {
  // These would read this machine's files and environment.
  const auto holds = [&](std::string_view word) { return input.contains(word); };
  if (!is_valid_utf8(input) || holds("loadResource") || holds("env")) return;
  const Scope scope{.parameters = {{"LIMIT", Value::integer(3)}}, .has_time = true};
  const auto compiled = parsed(input, [&] { return Expression::compile(input, scope); });
  if (!compiled) return;
  compiled->fields_read();

  Batch batch;
  const Record record{sample_record(batch.memory),
                      with_attribute(nullptr, "file", "a.csv", batch.memory.arena)};
  const std::string before = to_json(record.root);
  Evaluation evaluation(batch);
  evaluation.start(record);
  const Value result = compiled->evaluate(evaluation);
  require(is_valid_utf8(evaluation.failed() ? evaluation.error : to_json(result)),
          "a result or message is UTF-8");
  evaluation.start(record);
  compiled->evaluate_condition(evaluation);
  evaluation.start(record);
  compiled->evaluate_text(evaluation);
  require(to_json(record.root) == before, "an expression changes no record");
}

// The first line is the pattern, and the rest is a time.
void date_pattern(std::string_view input) {
  if (!is_valid_utf8(input)) return;
  const std::string_view source = input.substr(0, input.find('\n'));
  std::string_view written = input.substr(input.find('\n') + 1);
  if (written.ends_with('\n')) written.remove_suffix(1);

  Timestamp time;
  if (!parse_iso8601(written, time).empty()) time = {};
  const auto pattern = parsed(source, [&] { return DatePattern(source); });
  if (!pattern) return;
  if (Timestamp read;
      pattern->ambiguity().empty() && pattern->parse(written, berlin(), read).empty()) {
    time = read;
  }
  if (!place_in_zone(time, berlin(), ClockChange::Earlier).empty()) return;
  Arena arena;
  require(is_valid_utf8(pattern->format(time.utc(), berlin(), arena)),
          "a time is written as UTF-8");
}

}  // namespace headrace::fuzz
