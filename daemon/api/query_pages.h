#pragma once

#include <map>
#include <string>

#include "daemon/api/routes.h"
#include "runtime/pipeline/queries.h"

// HTML for the published queries. It has no scripts, and all text in it is escaped.
namespace headrace::daemon {

// Parts of a page. `published` is by pipeline.
std::string index_html(const std::map<std::string, Queries>& published);
std::string form_html(const std::string& pipeline, const Query& query, const UrlArguments& given);
std::string table_html(const QueryResult& result);
std::string refusal_html(const std::string& message);

// The whole page around `content`. It adds the page's headers to `call`.
std::string page_html(const std::string& title, const std::string& content, Call& call);

}  // namespace headrace::daemon
