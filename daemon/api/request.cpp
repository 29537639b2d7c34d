#include "daemon/api/request.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "daemon/protocol/api_error.h"
#include "record/scalar.h"
#include "record/text.h"

namespace headrace::daemon {
namespace {

bool matches(const Route& route, const std::vector<std::string>& steps,
             std::map<std::string, std::string>& named) {
  const std::vector<std::string> wanted = absl::StrSplit(route.path, '/');
  named.clear();
  return std::ranges::equal(wanted, steps,
                            [&](const std::string& pattern, const std::string& step) {
                              if (pattern.starts_with('{'))
                                named[pattern.substr(1, pattern.size() - 2)] = step;
                              return pattern.starts_with('{') ? !step.empty() : pattern == step;
                            });
}

const Argument& declared(const Route& route, const std::string& name) {
  std::vector<std::string> names;
  for (const Argument& argument : route.arguments) {
    if (argument.name == name) return argument;
    names.push_back(argument.name);
  }
  refuse_argument(name, names);
}

}  // namespace

void refuse_argument(const std::string& name, const std::vector<std::string>& known) {
  std::string hint = text::suggest(name, known);
  if (hint.empty() && !known.empty()) hint = fmt::format("It takes: {}.", fmt::join(known, ", "));
  throw ApiError(ApiError::BadRequest,
                 fmt::format("this request has no `{}`. {}", text::abbreviate(name, 60), hint));
}

const Route& find_route(const std::string& method, const std::vector<std::string>& steps,
                        std::map<std::string, std::string>& named) {
  std::vector<std::string> methods;
  for (const Route& route : routes()) {
    if (!matches(route, steps, named)) continue;
    if (route.method == (method == "HEAD" ? "GET" : method)) return route;
    methods.push_back(route.method);
  }
  if (methods.empty())
    throw ApiError(ApiError::NotFound, "there is no such route; /api/v1/openapi.json lists them");
  throw ApiError(ApiError::WrongMethod,
                 fmt::format("this route takes {}", fmt::join(methods, " or ")));
}

Json query_arguments(const Route& route, const UrlArguments& query) {
  Json arguments = Json::object();
  for (const Argument& argument : route.arguments) {
    arguments[argument.name] = argument.type == "integer" ? Json(argument.fallback) : Json(false);
  }
  for (const auto& [name, text] : query) {
    const Argument& argument = declared(route, name);
    const std::int64_t number = parse_integer(text).value_or(-1);
    if (argument.type == "integer" && (number < 0 || number > argument.max)) {
      throw ApiError(ApiError::BadRequest,
                     fmt::format("`{}` is a whole number from 0 to {}", name, argument.max));
    }
    if (argument.type == "boolean" && text != "true" && text != "false") {
      throw ApiError(ApiError::BadRequest, fmt::format("`{}` is true or false", name));
    }
    arguments[name] = argument.type == "integer" ? Json(number) : Json(text == "true");
  }
  return arguments;
}

Json body_arguments(const Route& route, const std::string& body) {
  // Copying a value recurses, and finding a key takes time for each key before it.
  constexpr int kMostKeys = 20'000;
  int keys = 0;
  const auto within_limits = [&](int depth, Json::parse_event_t event, Json& /*value*/) {
    if (depth > kMaxDepth || (event == Json::parse_event_t::key && ++keys > kMostKeys)) {
      throw ApiError(
          ApiError::TooLarge,
          fmt::format("the body nests over {} deep, or has over {} keys", kMaxDepth, kMostKeys));
    }
    return true;
  };
  Json arguments = body.empty() ? Json::object() : Json::parse(body, within_limits);
  if (!arguments.is_object()) throw ApiError(ApiError::BadRequest, "the body is a JSON object");
  for (const auto& [name, value] : arguments.items()) {
    const std::string& type = declared(route, name).type;
    if (!value.is_null() &&
        (type == "integer" ? !value.is_number_integer() : type != value.type_name())) {
      throw ApiError(ApiError::BadRequest, fmt::format("`{}` is of type {}", name, type));
    }
  }
  for (const Argument& argument : route.arguments) {
    if (argument.required && !arguments.contains(argument.name)) {
      throw ApiError(ApiError::BadRequest, fmt::format("`{}` is required", argument.name));
    }
  }
  return arguments;
}

}  // namespace headrace::daemon
