#include "database/odbc/postgres_query.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "database/odbc/statement.h"
#include "database/row_format.h"

namespace headrace::database::odbc {
namespace {

bool is_at_risk(const Column& column) {
  return column.kind == Kind::Timestamp || column.kind == Kind::Date || column.kind == Kind::Other;
}

// `source` calls its columns c0, c1 and so on. COALESCE gives a domain's base type.
void find_true_kinds(Link& link, const std::string& source, std::span<const Value> parameters,
                     std::span<Column> columns) {
  std::vector<std::string> terms(columns.size());
  for (std::size_t at = 0; at < columns.size(); ++at)
    terms[at] = fmt::format("pg_typeof(COALESCE(c{}, NULL))::text", at);
  Statement types(link, fmt::format("SELECT {} FROM (SELECT 1) one LEFT JOIN {} ON false",
                                    fmt::join(terms, ", "), source));
  types.run(parameters);
  types.describe_result();
  Buffer row;
  types.next(row);
  Memory memory;
  std::string_view cells = row.view();
  for (Column& column : columns) {
    const std::string_view type = decode_cell(take_cell(cells), memory).as_text();
    if (type == "json" || type == "jsonb") column.kind = Kind::Json;
    if (type == "money") column = {column.name, Kind::Decimal, 2};
  }
}

}  // namespace

std::unique_ptr<Rows> query_postgres(Link& link, const std::string& sql,
                                     std::span<const Value> parameters) {
  auto statement = std::make_unique<Statement>(link, sql);
  statement->describe_result();
  if (std::ranges::any_of(statement->columns, is_at_risk)) {
    std::vector<Column> columns = std::move(statement->columns);
    std::vector<std::string> names;
    std::vector<std::string> terms;
    for (const Column& column : columns) {
      names.push_back(fmt::format("c{}", names.size()));
      terms.push_back(names.back() + (is_at_risk(column) ? "::text" : ""));
    }
    const std::string source =
        fmt::format("({}\n) original ({})", sql.substr(0, sql.find_last_not_of("; \t\r\n") + 1),
                    fmt::join(names, ", "));
    if (std::ranges::contains(columns, Kind::Other, &Column::kind))
      find_true_kinds(link, source, parameters, columns);
    statement = std::make_unique<Statement>(
        link, fmt::format("SELECT {} FROM {}", fmt::join(terms, ", "), source));
    statement->columns = std::move(columns);
  }
  statement->run(parameters);
  return statement;
}

}  // namespace headrace::database::odbc
