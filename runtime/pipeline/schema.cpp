#include "runtime/pipeline/schema.h"

#include <algorithm>

#include "runtime/pipeline/queries.h"
#include "runtime/pipeline/reference.h"

namespace headrace {
namespace {

Json reference_to(const std::string& name) { return {{"$ref", "#/definitions/" + name}}; }
Json any_of(const Json& first, const Json& second) {
  return {{"anyOf", Json::array({first, second})}};
}
Json object_of(const Json& value) { return {{"type", "object"}, {"additionalProperties", value}}; }
// One item needs no brackets.
Json list_of(const Json& item) { return any_of({{"type", "array"}, {"items", item}}, item); }
// A parameter can stand for any value.
Json or_expression(const Json& value) {
  return any_of(value, {{"type", "string"}, {"pattern", "\\$\\{"}});
}

Json object_of(const std::vector<Setting>& settings);

// A bare word stands for the first setting.
Json group_of(const std::vector<Setting>& settings);

Json value_of(const Setting& setting) {
  const std::string& kind = setting.kind;
  const Json scalar = reference_to("scalar");
  if (!setting.choices.empty()) return or_expression({{"enum", setting.choices}});
  if (kind == "flag") return or_expression({{"type", "boolean"}});
  if (kind == "stages") return object_of(reference_to("stage"));
  if (kind == "rules") return object_of(reference_to("rule"));
  if (kind == "queries") return object_of(reference_to("query"));
  if (kind == "destination") return reference_to("errors");
  if (kind == "layout") return {{"type", "object"}};
  if (kind == "group" && setting.key == "format") return reference_to(format_name(setting));
  if (kind == "group") return group_of(setting.children);
  if (kind == "groups") return list_of(object_of(setting.children));
  if (kind == "field_groups") return object_of(group_of(setting.children));
  if (kind == "parameters" || kind == "field_expressions" || kind.starts_with("named_"))
    return object_of(scalar);
  if (kind.ends_with("_lists")) return list_of(list_of(scalar));
  return kind.ends_with('s') ? list_of(scalar) : scalar;
}

Json group_of(const std::vector<Setting>& settings) {
  return any_of(object_of(settings), value_of(settings.front()));
}

Json object_of(const std::vector<Setting>& settings) {
  Json object{{"type", "object"}, {"additionalProperties", false}, {"properties", Json::object()}};
  for (const Setting& setting : settings) {
    Json value = value_of(setting);
    std::string help = setting.help;
    if (!setting.when.key.empty())
      help.insert(0, "With " + setting.when.key + ": " + setting.when.value + ". ");
    if (setting.fallback) value = any_of(value, {{"type", "null"}});
    // Two formats may give one key different meanings.
    Json& property = object["properties"][setting.key];
    if (!property.is_null()) {
      help.insert(0, property["description"].get<std::string>() + ' ');
      value = any_of(property, value);
    }
    // Beside a reference, a description would not count.
    property = value.contains("$ref") ? Json{{"allOf", Json::array({value})}} : value;
    property["description"] = help;
    if (!setting.fallback && setting.when.key.empty()) object["required"].push_back(setting.key);
  }
  return object;
}

// The settings depend on `type`. The destination of error records takes no inputs.
Json stage_of(bool takes_errors) {
  Json stage{{"type", "object"}, {"required", Json::array({"type"})}, {"allOf", Json::array()}};
  Json& names = stage["properties"]["type"]["enum"];
  Json cases = Json::array();
  for (const auto& [name, type] : catalogue()) {
    if (takes_errors && type.role != Role::Destination) continue;
    std::vector<Setting> settings = stage_settings(type);
    settings.insert(settings.begin(), {.key = "type", .help = std::string(type.info.summary)});
    if (!takes_errors && type.role != Role::Origin)
      std::ranges::move(guard_settings(), std::back_inserter(settings));
    names.push_back(name);
    cases.push_back(
        {{"if",
          {{"properties", {{"type", {{"const", name}}}}}, {"required", Json::array({"type"})}}},
         {"then", object_of(settings)}});
  }
  if (takes_errors) names.push_back("discard");
  stage["allOf"] = std::move(cases);
  return stage;
}

}  // namespace

Json pipeline_schema() {
  Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"},
              {"title", "A Headrace pipeline"}};
  schema.update(object_of(pipeline_settings()));
  Json definitions{{"scalar", {{"type", Json::array({"string", "number", "boolean", "null"})}}},
                   {"stage", stage_of(false)},
                   {"errors", any_of(stage_of(true), {{"const", "discard"}})},
                   {"rule", object_of(rule_settings())},
                   {"query", object_of(query_settings())}};
  for (const Setting& format : format_settings())
    definitions[format_name(format)] = group_of(format.children);
  schema["definitions"] = std::move(definitions);
  return schema;
}

}  // namespace headrace
