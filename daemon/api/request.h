#pragma once

#include <map>
#include <string>

#include "daemon/api/routes.h"

// From the parts of an HTTP request to a route and its arguments. All of it throws `ApiError`.
namespace headrace::daemon {

// `steps` are the path's parts, each decoded. Fills in `named`.
const Route& find_route(const std::string& method, const std::vector<std::string>& steps,
                        std::map<std::string, std::string>& named);

[[noreturn]] void refuse_argument(const std::string& name, const std::vector<std::string>& known);
Json query_arguments(const Route& route, const UrlArguments& query);
Json body_arguments(const Route& route, const std::string& body);

}  // namespace headrace::daemon
