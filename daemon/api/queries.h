#pragma once

#include <string>
#include <vector>

#include "daemon/api/routes.h"

// The routes of the queries that pipelines publish. All of it throws `ApiError`.
namespace headrace::daemon {

std::string list_queries(Call& call);
std::string answer_query(Call& call);
std::string show_query_index(Call& call);
std::string show_query_form(Call& call);

Argument format_argument();
// One for each query that is published now, for the OpenAPI document alone.
std::vector<Route> query_routes(Supervisor& supervisor);

}  // namespace headrace::daemon
