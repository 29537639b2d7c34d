#include <absl/strings/ascii.h>

#include "daemon/api/routes.h"

namespace headrace::daemon {
namespace {

Json parameters_of(const Route& route) {
  Json parameters = Json::array();
  const std::string& path = route.path;
  for (std::size_t open = path.find('{'); open != std::string::npos;
       open = path.find('{', open + 1)) {
    parameters.push_back({{"name", path.substr(open + 1, path.find('}', open) - open - 1)},
                          {"in", "path"},
                          {"required", true},
                          {"schema", {{"type", "string"}}}});
  }
  if (route.method != "GET") return parameters;
  for (const Argument& argument : route.arguments) {
    Json schema{{"type", argument.type}};
    if (argument.type == "integer" && !argument.required)
      schema.update({{"minimum", 0}, {"maximum", argument.max}, {"default", argument.fallback}});
    parameters.push_back({{"name", argument.name},
                          {"in", "query"},
                          {"description", argument.help},
                          {"schema", schema}});
    if (argument.required) parameters.back()["required"] = true;
  }
  return parameters;
}

Json body_of(const Route& route) {
  Json schema{{"type", "object"}, {"additionalProperties", false}};
  for (const Argument& argument : route.arguments) {
    schema["properties"][argument.name] = {{"type", argument.type}, {"description", argument.help}};
    if (argument.required) schema["required"].push_back(argument.name);
  }
  return {{"required", schema.contains("required")},
          {"content", {{"application/json", {{"schema", schema}}}}}};
}

Json content_of(const Route& route) {
  Json content{{route.content_type, Json::object()}};
  if (!route.answers_rows) return content;
  content["application/json"]["schema"] = {{"type", "array"}, {"items", {{"type", "object"}}}};
  content["text/csv"] = Json::object();
  return content;
}

}  // namespace

Json openapi_document(std::vector<Route> queries) {
  std::vector<Route> all = routes();
  std::ranges::move(queries, std::back_inserter(all));
  Json document{{"openapi", "3.1.0"}, {"info", {{"title", "Headrace daemon"}, {"version", "1"}}}};
  for (const Route& route : all) {
    Json operation{{"summary", route.summary}, {"security", Json::array()}};
    if (route.needs != Right::None) operation["security"].push_back({{"token", Json::array()}});
    if (route.needs == Right::Read)
      operation["security"].push_back({{"read_token", Json::array()}});
    if (Json parameters = parameters_of(route); !parameters.empty())
      operation["parameters"] = std::move(parameters);
    if (route.method != "GET" && !route.arguments.empty())
      operation["requestBody"] = body_of(route);
    operation["responses"]["200"] = {{"description", route.answer}, {"content", content_of(route)}};
    operation["responses"]["default"] = {{"$ref", "#/components/responses/Error"}};
    document["paths"][route.path][absl::AsciiStrToLower(route.method)] = std::move(operation);
  }
  document["components"] = Json::parse(R"({
    "securitySchemes": {
      "token": {"type": "http", "scheme": "bearer", "description": "The file `token` in the state folder."},
      "read_token": {"type": "http", "scheme": "bearer", "description": "The file `read_token` there."}},
    "responses": {"Error": {
      "description": "`error` says what is wrong.",
      "content": {"application/json": {"schema": {
        "type": "object", "required": ["error"], "properties": {"error": {"type": "string"}}}}}}}})");
  return document;
}

}  // namespace headrace::daemon
