#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <string>

#include "expr/access.h"
#include "expr/call.h"
#include "expr/field_type.h"
#include "expr/host.h"
#include "expr/text_builder.h"
#include "record/text.h"

namespace headrace::expr {
namespace {

using Path = const FieldPath*;

Value value_at(Evaluation& evaluation, Path path) {
  return value_or_null(path->find(evaluation.record->root));
}

Term compile_value(Builder& builder, const Call& call) {
  const Term& path = call.arguments[0];
  if (!path.is_constant()) return apply(builder, call, value_at);
  return builder.field(Builder::compile<FieldPath>(builder.known(path, to_text), path.range),
                       call.range);
}

Value value_or_default(Evaluation& evaluation, Path path, Value fallback) {
  const Value value = value_at(evaluation, path);
  return value.is_null() ? fallback : value;
}

bool exists(Evaluation& evaluation, Path path) {
  return path->find(evaluation.record->root) != nullptr;
}

Value type_at(Evaluation& evaluation, Path path) {
  const Value* value = path->find(evaluation.record->root);
  return value == nullptr ? Value() : Value::text(field_type(*value));
}

Value attribute(Evaluation& evaluation, Text name) {
  const std::optional<Text> value = evaluation.batch.attribute(*evaluation.record, name);
  return value ? Value::text(*value) : Value();
}

Text attribute_or_default(Evaluation& evaluation, Text name, Text fallback) {
  return evaluation.batch.attribute(*evaluation.record, name).value_or(fallback);
}

// Of an error record, what `fact` holds; of another, null.
Value if_rejected(Evaluation& evaluation, Text fact) {
  return attribute(evaluation, "errorCode").is_null() ? Value() : Value::text(fact);
}

Term compile_error_fact(Builder& builder, Call call, Text fact) {
  call.arguments.push_back(builder.constant(Value::text(text::make_valid(fact)), call.range));
  return apply(builder, call, if_rejected);
}

Term error_pipeline(Builder& builder, const Call& call) {
  return compile_error_fact(builder, call, builder.scope().pipeline.id);
}

Term error_host(Builder& builder, const Call& call) {
  return compile_error_fact(builder, call, host_name());
}

// The route is filled in after this is compiled. An attribute may stand in for it.
class RouteFact final : public Node {
 public:
  RouteFact(Text attribute, std::shared_ptr<const Route> route, std::string Route::* fact)
      : attribute_(attribute), route_(std::move(route)), fact_(fact) {}

  Value evaluate(Evaluation& evaluation) const override {
    const Value own = attribute(evaluation, attribute_);
    if (!own.is_null() || route_ == nullptr || (*route_.*fact_).empty()) return own;
    return Value::text(*route_.*fact_);
  }

 private:
  Text attribute_;
  std::shared_ptr<const Route> route_;
  std::string Route::* fact_;
};

template <std::string Route::* kFact>
Term route_fact(Builder& builder, const Call& call) {
  const Text name = kFact == &Route::creator ? "sdc.creator" : "sdc.path";
  return builder.add(std::make_unique<RouteFact>(name, builder.scope().route, kFact), call.range,
                     {}, false);
}

Value nothing(Evaluation&) { return {}; }

Value error_stage(Evaluation& evaluation) { return attribute(evaluation, "errorStage"); }

std::int64_t error_time(Evaluation& evaluation) {
  return to_integer(evaluation, attribute(evaluation, "errorTime"));
}

Text id(Evaluation& evaluation) {
  const std::string_view name = evaluation.batch.name_of(evaluation.record->source);
  const fmt::format_int offset(evaluation.batch.offset_of(evaluation.record->source));
  TextBuilder out(evaluation, name.size() + 2 + offset.size());
  if (text::is_ascii(name)) {
    out.append(name);
  } else {
    out.append(text::make_valid(name));  // A file's name may be any bytes.
  }
  out.append("::");
  out.append(offset.data(), offset.size());
  return out.text();
}

// The `d` functions read a row that is a list of {header, value} maps.
std::span<const Value> columns(Evaluation& evaluation) {
  const Value& root = evaluation.record->root;
  return root.is_list() ? root.items() : std::span<const Value>();
}

std::optional<Text> header_of(const Value& column) {
  const Value header = value_or_null(column.field(Text("header")));
  return header.is_text() ? std::optional(header.as_text()) : std::nullopt;
}

Value column_value_at(Evaluation& evaluation, std::int64_t index) {
  return value_or_null(item_at(columns(evaluation), index).field(Text("value")));
}

std::int64_t column_index(Evaluation& evaluation, Text header) {
  const std::span<const Value> all = columns(evaluation);
  const auto found = std::ranges::find(all, std::optional(header), header_of);
  return found == all.end() ? -1 : found - all.begin();
}

Value column_value(Evaluation& evaluation, Text header) {
  return column_value_at(evaluation, column_index(evaluation, header));
}

bool column_exists(Evaluation& evaluation, Text header) {
  return column_index(evaluation, header) >= 0;
}

bool is_repeated_header(Evaluation& evaluation, Text header) {
  return std::ranges::count(columns(evaluation), std::optional(header), header_of) > 1;
}

Value columns_to_map(Evaluation& evaluation) {
  Memory& memory = evaluation.batch.memory;
  const std::span<const Value> all = columns(evaluation);
  auto* names = memory.arena.allocate<Text>(all.size());
  auto* values = memory.arena.allocate<Value>(all.size());
  std::size_t count = 0;
  for (const Value& column : all) {
    if (const std::optional<Text> header = header_of(column)) {
      names[count] = *header;
      values[count++] = value_or_null(column.field(Text("value")));
    }
  }
  return Value::map({names, count}, {values, count}, memory);
}

bool has_repeated_headers(Evaluation& evaluation) {
  const auto named = std::ranges::count_if(
      columns(evaluation), [](const Value& column) { return header_of(column).has_value(); });
  return std::ssize(columns_to_map(evaluation).items()) < named;
}

}  // namespace

std::span<const Function> record_functions() {
  constexpr Needs kRecord = Needs::Record;
  constexpr Needs kRow = Needs::WholeRecord;
  static const Function functions[] = {
      {"record:value(path)", "The field's value, or null if there is no such field.", compile_value,
       kRecord},
      {"record:valueOrDefault(path, default)",
       "The field's value, or the default if it is absent or null.", value_or_default, kRecord},
      {"record:exists(path)", "Whether the field is there, even if it is null.", exists, kRecord},
      {"record:type(path)", "The field's type, such as STRING or LONG, or null if it is absent.",
       type_at, kRecord},
      {"record:attribute(name)", "The record's attribute, or null.", attribute, kRecord},
      {"record:attributeOrDefault(name, default)",
       "The record's attribute, or the default as text.", attribute_or_default, kRecord},
      {"record:fieldAttribute(path, name)", "Null, because fields carry no attributes.",
       +[](Evaluation&, Path, Text) { return Value(); }, kRecord},
      {"record:fieldAttributeOrDefault(path, name, default)",
       "The default as text, because fields carry no attributes.",
       +[](Evaluation&, Path, Text, Text fallback) { return fallback; }, kRecord},
      {"record:id()", "Where the record came from, as SOURCE::OFFSET.", id, kRecord},
      {"record:creator()",
       "The origin, or the stage that made the event. Null where links of both kinds have merged. "
       "The attribute sdc.creator overrides it.",
       route_fact<&Route::creator>, kRecord},
      {"record:path()",
       "The stages that every record here has passed, joined by colons. The attribute sdc.path "
       "overrides it.",
       route_fact<&Route::path>, kRecord},
      {"record:eventType()", "The attribute sdc.event.type, or null.",
       +[](Evaluation& e) { return attribute(e, "sdc.event.type"); }, kRecord},
      {"record:eventVersion()", "The attribute sdc.event.version, or null.",
       +[](Evaluation& e) { return attribute(e, "sdc.event.version"); }, kRecord},
      {"record:eventCreation()", "The attribute sdc.event.creation_timestamp, or null.",
       +[](Evaluation& e) { return attribute(e, "sdc.event.creation_timestamp"); }, kRecord},
      {"record:errorCode()", "An error record's code, or null.",
       +[](Evaluation& e) { return attribute(e, "errorCode"); }, kRecord},
      {"record:errorMessage()", "An error record's message, or null.",
       +[](Evaluation& e) { return attribute(e, "errorMessage"); }, kRecord},
      {"record:errorStage()", "The stage that rejected the record, or null.", error_stage, kRecord},
      {"record:errorStageLabel()", "The same, because a stage's name is its label.", error_stage,
       kRecord},
      {"record:errorStackTrace()", "Null, because errors have no stack trace.", nothing, kRecord},
      {"record:errorPipeline()", "The id of the pipeline that rejected the record, or null.",
       error_pipeline, kRecord},
      {"record:errorCollectorId()", "The name of the host that rejected the record, or null.",
       error_host, kRecord},
      {"record:errorJobId()", "Null, because Headrace has no jobs.", nothing, kRecord},
      {"record:errorJobName()", "Null, because Headrace has no jobs.", nothing, kRecord},
      {"record:errorTime()", "When the record was rejected, in milliseconds since 1970, or 0.",
       error_time, kRecord},
      {"record:dValue(header)",
       "In a record that is a list of {header, value} maps, the first value under the header, or "
       "null.",
       column_value, kRow},
      {"record:dValueAt(index)", "In such a list, the value at the index, or null.",
       column_value_at, kRow},
      {"record:dExists(header)", "Whether such a list has the header.", column_exists, kRow},
      {"record:dIndex(header)", "Where such a list first has the header, or -1.", column_index,
       kRow},
      {"record:dIsDupHeader(header)", "Whether such a list has the header more than once.",
       is_repeated_header, kRow},
      {"record:dHasDupHeaders()", "Whether such a list repeats any header.", has_repeated_headers,
       kRow},
      {"record:dToMap()",
       "Such a list as a map from header to value. A repeated header keeps its last value.",
       columns_to_map, kRow},
  };
  return functions;
}

}  // namespace headrace::expr
