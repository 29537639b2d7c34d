#include "daemon/api/query_pages.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "daemon/client/client.h"
#include "daemon/protocol/random_token.h"
#include "formats/json/json_text.h"
#include "record/scalar.h"
#include "record/text.h"

namespace headrace::daemon {
namespace {

constexpr std::string_view kStyle =
#include "query_page.css.inc"
    ;

// Safe between tags, and in an attribute in double quotes.
std::string escaped(std::string_view text) {
  return absl::StrReplaceAll(text::make_valid(text), {{"&", "&amp;"},
                                                      {"<", "&lt;"},
                                                      {">", "&gt;"},
                                                      {"\"", "&quot;"},
                                                      {"'", "&#39;"},
                                                      {{"\0", 1}, "&#xFFFD;"}});
}

std::string cell_html(const Value& value, Arena& arena) {
  if (value.is_null()) return R"(<td class="null">null</td>)";
  return fmt::format("<td>{}</td>",
                     value.is_container() ? escaped(to_json(value)) : escaped(spell(value, arena)));
}

std::string input_html(const QueryParameter& parameter, const UrlArguments& given) {
  const auto typed = given.find(parameter.name);
  return fmt::format("<label>{0} <input name=\"{0}\" value=\"{1}\"{2}></label>\n",
                     escaped(parameter.name), typed == given.end() ? "" : escaped(typed->second),
                     parameter.type == QueryParameter::Type::Text ? ""
                     : parameter.type == QueryParameter::Type::Integer
                         ? R"( type="number" required)"
                         : R"( type="number" step="any" required)");
}

}  // namespace

std::string index_html(const std::map<std::string, Queries>& published) {
  std::string html = "<h1>Queries</h1>\n";
  if (published.empty()) html += "<p>No pipeline publishes a query.</p>\n";
  for (const auto& [pipeline, queries] : published) {
    html += fmt::format("<h2>{}</h2>\n<ul>\n", escaped(pipeline));
    for (const auto& query : queries) {
      html += fmt::format("<li><a href=\"queries/{0}/{1}\">{1}</a> {2}</li>\n",
                          escaped(Client::escape(pipeline)), escaped(query->name),
                          escaped(query->description));
    }
    html += "</ul>\n";
  }
  return html;
}

std::string form_html(const std::string& pipeline, const Query& query, const UrlArguments& given) {
  std::string inputs;
  for (const QueryParameter& parameter : query.parameters) inputs += input_html(parameter, given);
  return fmt::format(
      R"(<nav><a href="../../queries">Queries</a> / {}</nav>
<h1>{}</h1>
<p>{}</p>
<form>
{}<button>Show</button>
<button name="{}" value="spreadsheet">Download CSV</button>
</form>
)",
      escaped(pipeline), escaped(query.name), escaped(query.description), inputs,
      Query::kFormatArgument);
}

std::string table_html(const QueryResult& result) {
  std::string html = fmt::format("<table>\n<caption>{} {}</caption>\n<thead><tr>",
                                 result.rows.size(), result.rows.size() == 1 ? "row" : "rows");
  for (const std::string& column : result.columns)
    html += fmt::format(R"(<th scope="col">{}</th>)", escaped(column));
  html += "</tr></thead>\n<tbody>\n";
  Arena arena;
  for (const Value& row : result.rows) {
    html += "<tr>";
    for (const Value& value : row.items()) html += cell_html(value, arena);
    html += "</tr>\n";
  }
  return html + "</tbody>\n</table>\n";
}

std::string refusal_html(const std::string& message) {
  return fmt::format("<p role=\"alert\">{}</p>\n", escaped(message));
}

std::string page_html(const std::string& title, const std::string& content, Call& call) {
  const std::string nonce = random_token();
  call.headers["Content-Security-Policy"] = fmt::format(
      "default-src 'none'; style-src 'nonce-{}'; form-action 'self'; base-uri 'none'; "
      "frame-ancestors 'none'",
      nonce);
  call.headers["Referrer-Policy"] = "no-referrer";
  return fmt::format(
      R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{} - Headrace</title>
<style nonce="{}">
{}</style>
</head>
<body>
{}</body>
</html>
)",
      escaped(title), nonce, kStyle, content);
}

}  // namespace headrace::daemon
