#include "daemon/api/queries.h"

#include <fmt/format.h>

#include "daemon/api/query_pages.h"
#include "daemon/api/query_rows.h"
#include "daemon/client/client.h"
#include "daemon/protocol/api_error.h"
#include "daemon/supervisor/supervisor.h"
#include "expr/secrets.h"
#include "record/text.h"

namespace headrace::daemon {
namespace {

// The query that a request's path names.
struct Asked {
  std::shared_ptr<Supervised> pipeline;
  std::shared_ptr<Query> query;
};

Asked find_query(const Call& call) {
  const auto pipeline = call.services.supervisor.find(call.path.at("name"));
  const std::string& name = call.path.at("query");
  for (const auto& query : pipeline->queries()) {
    if (query->name == name) return {pipeline, query};
  }
  throw ApiError(ApiError::NotFound,
                 fmt::format("the pipeline has no query '{}'", text::abbreviate(name, 60)));
}

// By pipeline. One that cannot be loaded publishes nothing, and says so when it is asked itself.
std::map<std::string, Queries> all_published(Supervisor& supervisor) {
  std::map<std::string, Queries> published;
  for (const auto& pipeline : supervisor.all()) {
    try {
      if (Queries queries = pipeline->queries(); !queries.empty())
        published[pipeline->name()] = std::move(queries);
    } catch (const ApiError&) {
      continue;
    }
  }
  return published;
}

std::string path_of(const std::string& pipeline, const Query& query) {
  return fmt::format("{}/queries/{}", Client::path_of(pipeline), query.name);
}

ApiError::Status status_for(QueryFailure::Cause cause) {
  switch (cause) {
    case QueryFailure::BadValue:
      return ApiError::BadRequest;
    case QueryFailure::TooLarge:
      return ApiError::Invalid;
    case QueryFailure::TooSlow:
      return ApiError::TimedOut;
    case QueryFailure::Unavailable:
      return ApiError::Unavailable;
    default:
      return ApiError::Internal;
  }
}

std::unique_ptr<QueryResult> run(const Asked& asked, const Call& call) {
  try {
    return asked.query->run(values_for(*asked.query, call.url_arguments));
  } catch (const QueryFailure& failure) {
    std::string message = fmt::format("the query has no answer: {}", failure.what());
    if (!failure.detail.empty()) {
      asked.pipeline->log_book().add(Level::Warning, asked.query->name,
                                     hide_secrets(failure.detail));
      message += ". The pipeline's log says more";
    }
    throw ApiError(status_for(failure.cause), message);
  }
}

std::string rows_in_format(const Asked& asked, Call& call) {
  const auto given = call.url_arguments.find(Query::kFormatArgument);
  const std::string format = given == call.url_arguments.end() ? "json" : given->second;
  if (format != "json" && format != "csv" && format != "spreadsheet")
    throw ApiError(ApiError::BadRequest, "`format` is json, csv or spreadsheet");
  const std::unique_ptr<QueryResult> result = run(asked, call);
  if (format == "json") {
    call.content_type = "application/json";
    return rows_as_json(*result);
  }
  std::string csv = rows_as_csv(*result, format == "spreadsheet");
  call.content_type = "text/csv; charset=utf-8";
  call.headers["Content-Disposition"] =
      fmt::format(R"(attachment; filename="{}.csv")", asked.query->name);
  return csv;
}

}  // namespace

std::string list_queries(Call& call) {
  const std::string& pipeline = call.path.at("name");
  Json list = Json::array();
  for (const auto& query : call.services.supervisor.find(pipeline)->queries()) {
    Json parameters = Json::array();
    for (const QueryParameter& parameter : query->parameters)
      parameters.push_back({{"name", parameter.name}, {"type", type_name(parameter)}});
    list.push_back(
        {{"name", query->name},
         {"description", query->description},
         {"parameters", std::move(parameters)},
         {"path", path_of(pipeline, *query)},
         {"form", fmt::format("/queries/{}/{}", Client::escape(pipeline), query->name)}});
  }
  return dump(list);
}

std::string answer_query(Call& call) { return rows_in_format(find_query(call), call); }

std::string show_query_index(Call& call) {
  return page_html("Queries", index_html(all_published(call.services.supervisor)), call);
}

std::string show_query_form(Call& call) {
  std::string content;
  try {
    const Asked asked = find_query(call);
    content = form_html(asked.pipeline->name(), *asked.query, call.url_arguments);
    if (call.url_arguments.contains(Query::kFormatArgument)) return rows_in_format(asked, call);
    const bool is_blank = call.url_arguments.empty() && !asked.query->parameters.empty();
    if (!is_blank) content += table_html(*run(asked, call));
  } catch (const ApiError& error) {
    call.status = error.status;
    content += refusal_html(error.what());
  }
  return page_html(call.path.at("query"), content, call);
}

Argument format_argument() {
  return {
      Query::kFormatArgument, "string",
      "`json`, the default; `csv`; or `spreadsheet`, which is CSV that keeps text from becoming "
      "a formula."};
}

std::vector<Route> query_routes(Supervisor& supervisor) {
  std::vector<Route> described;
  for (const auto& [pipeline, queries] : all_published(supervisor)) {
    for (const auto& query : queries) {
      Route& route = described.emplace_back(
          Route{"GET", path_of(pipeline, *query), Right::Read,
                query->description.empty() ? query->name : query->description,
                "A list of rows, each with the query's columns."});
      for (const QueryParameter& parameter : query->parameters) {
        route.arguments.push_back({.name = parameter.name,
                                   .type = type_name(parameter),
                                   .help = fmt::format("Bound to :{}.", parameter.name),
                                   .required = true});
      }
      route.arguments.push_back(format_argument());
      route.answers_rows = true;
    }
  }
  return described;
}

}  // namespace headrace::daemon
