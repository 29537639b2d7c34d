#pragma once

#include <string>
#include <vector>

#include "daemon/api/routes.h"
#include "runtime/pipeline/queries.h"

// From a request's text to a query's values, and from its rows to an answer's text.
namespace headrace::daemon {

// One for each of the query's parameters. They point into `given`. Throws `ApiError`.
std::vector<Value> values_for(const Query& query, const UrlArguments& given);
// As in JSON Schema.
std::string type_name(const QueryParameter& parameter);

std::string rows_as_json(const QueryResult& result);
std::string rows_as_csv(const QueryResult& result, bool for_spreadsheet);

}  // namespace headrace::daemon
