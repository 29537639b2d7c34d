#include "daemon/api/query_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "daemon/api/request.h"
#include "daemon/protocol/api_error.h"
#include "formats/byte_scan.h"
#include "formats/csv/csv.h"
#include "formats/json/json_text.h"
#include "record/scalar.h"

namespace headrace::daemon {
namespace {

Value value_for(const QueryParameter& parameter, const std::string& text) {
  const auto refusal = [&](const char* wanted) {
    return ApiError(ApiError::BadRequest, fmt::format("`{}` is {}", parameter.name, wanted));
  };
  if (parameter.type == QueryParameter::Type::Text) {
    if (!is_valid_utf8(text) || text.contains('\0')) throw refusal("text in UTF-8, without NUL");
    return Value::text(text);
  }
  if (const auto whole = parse_integer(text)) return Value::integer(*whole);
  if (parameter.type == QueryParameter::Type::Integer) throw refusal("a whole number");
  const std::optional<double> number = parse_double(text);
  if (!number || !is_finite(Value::real(*number))) throw refusal("a number");
  return Value::real(*number);
}

}  // namespace

std::vector<Value> values_for(const Query& query, const UrlArguments& given) {
  std::vector<std::string> names{Query::kFormatArgument};
  for (const QueryParameter& parameter : query.parameters) names.push_back(parameter.name);
  for (const auto& [name, text] : given) {
    if (!std::ranges::contains(names, name)) refuse_argument(name, names);
    if (given.count(name) > 1)
      throw ApiError(ApiError::BadRequest, fmt::format("`{}` is given more than once", name));
  }
  std::vector<Value> values;
  for (const QueryParameter& parameter : query.parameters) {
    const auto found = given.find(parameter.name);
    if (found == given.end())
      throw ApiError(ApiError::BadRequest, fmt::format("`{}` is required", parameter.name));
    values.push_back(value_for(parameter, found->second));
  }
  return values;
}

std::string type_name(const QueryParameter& parameter) {
  return std::array{"string", "integer", "number"}.at(static_cast<std::size_t>(parameter.type));
}

std::string rows_as_json(const QueryResult& result) {
  Buffer out("[");
  for (const Value& row : result.rows) {
    if (out.size() > 1) out.append(",\n");
    append_json(row, out);
  }
  out.append("]\n");
  return std::string(out.view());
}

std::string rows_as_csv(const QueryResult& result, bool for_spreadsheet) {
  const std::shared_ptr<const Writer> writer = make_csv_writer({.spreadsheet = for_spreadsheet});
  Buffer out;
  writer->write_header(result.columns, out);
  for (const Value& row : result.rows) {
    const std::string_view fault = writer->write(row, {.in_order = true}, out);
    if (!fault.empty()) throw ApiError(ApiError::Invalid, std::string(fault));
  }
  return std::string(out.view());
}

}  // namespace headrace::daemon
