#include "database/odbc/statement.h"

#include <algorithm>
#include <array>

#include "database/fit.h"
#include "database/row_format.h"
#include "database/timestamp.h"

namespace headrace::database::odbc {
namespace {

// SQL Server's own types.
constexpr SQLSMALLINT kTimeWithFraction = -154;
constexpr SQLSMALLINT kTimestampWithOffset = -155;

constexpr std::size_t kFirstReadBytes = 4096;

Kind kind_for(SQLSMALLINT type, std::string_view type_name) {
  if (type_name == "unknown" || (type_name == "money" && type == SQL_FLOAT)) return Kind::Other;
  switch (type) {
    case SQL_BIT:
      return Kind::Boolean;
    case SQL_TINYINT:
    case SQL_SMALLINT:
    case SQL_INTEGER:
    case SQL_BIGINT:
      return Kind::Integer;
    case SQL_REAL:
      return Kind::Float;
    case SQL_FLOAT:
    case SQL_DOUBLE:
      return Kind::Double;
    case SQL_NUMERIC:
    case SQL_DECIMAL:
      return Kind::Decimal;
    case SQL_TYPE_TIMESTAMP:
    case kTimestampWithOffset:
      return Kind::Timestamp;
    case SQL_TYPE_DATE:
      return Kind::Date;
    case SQL_TYPE_TIME:
    case kTimeWithFraction:
      return Kind::Time;
    case SQL_BINARY:
    case SQL_VARBINARY:
    case SQL_LONGVARBINARY:
      return Kind::Bytes;
    case SQL_CHAR:
    case SQL_VARCHAR:
    case SQL_LONGVARCHAR:
    case SQL_WCHAR:
    case SQL_WVARCHAR:
    case SQL_WLONGVARCHAR:
      return Kind::Text;
    default:
      return Kind::Other;
  }
}

std::string_view spelling_of(const Value& value, Arena& arena) {
  switch (value.type()) {
    case Type::Null:
      return {};
    case Type::Boolean:
      return value.as_boolean() ? "1" : "0";
    case Type::Datetime:
      return arena.copy(sql_timestamp(value.as_microseconds()));
    case Type::Bytes:
      return value.as_text();
    default:
      return sql_spelling(value, arena);
  }
}

}  // namespace

Statement::Statement(Link& link) : link_(link), handle_(SQL_HANDLE_STMT, link.handle().get()) {}

Statement::Statement(Link& link, const std::string& sql) : Statement(link) {
  link_.watch(handle_, [&] { return SQLPrepare(handle_.get(), sql_text(sql), SQL_NTS); });
  SQLSMALLINT count = 0;
  link_.check(SQLNumParams(handle_.get(), &count), handle_);
  parameters_.resize(count);
  SQLUSMALLINT can_describe = SQL_FALSE;
  SQLGetFunctions(link.handle().get(), SQL_API_SQLDESCRIBEPARAM, &can_describe);
  SQLUSMALLINT place = 0;
  for (Parameter& parameter : parameters_) {
    if (can_describe == SQL_FALSE) break;
    SQLSMALLINT nullable = 0;
    link_.watch(handle_, [&] {
      return SQLDescribeParam(handle_.get(), ++place, &parameter.type, &parameter.size,
                              &parameter.digits, &nullable);
    });
    const Kind kind = kind_for(parameter.type, "");
    const bool is_time = kind == Kind::Timestamp || kind == Kind::Date || kind == Kind::Time;
    if (is_time && link_.binds_times_as_text) parameter = {SQL_VARCHAR};
  }
}

void Statement::bind(std::size_t index, std::span<const Value> values, std::size_t rows) {
  Parameter& parameter = parameters_[index];
  std::vector<std::string_view> spellings(rows);
  std::size_t width = 1;
  bool as_bytes = kind_for(parameter.type, "") == Kind::Bytes;
  parameter.lengths.resize(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    const Value& value = values[row * parameters_.size() + index];
    spellings[row] = spelling_of(value, arena_);
    parameter.lengths[row] = value.is_null() ? SQL_NULL_DATA : std::ssize(spellings[row]);
    width = std::max(width, spellings[row].size() + 1);
    as_bytes |= value.type() == Type::Bytes;
  }
  parameter.data.assign(rows * width, '\0');
  for (std::size_t row = 0; row < rows; ++row)
    spellings[row].copy(&parameter.data[row * width], width);
  const bool is_described = !as_bytes || kind_for(parameter.type, "") == Kind::Bytes;
  link_.check(SQLBindParameter(handle_.get(), index + 1, SQL_PARAM_INPUT,
                               as_bytes ? SQL_C_BINARY : SQL_C_CHAR,
                               is_described ? parameter.type : SQLSMALLINT{SQL_VARBINARY},
                               parameter.size, parameter.digits, parameter.data.data(),
                               static_cast<SQLLEN>(width), parameter.lengths.data()),
              handle_);
}

void Statement::run(std::span<const Value> values, std::size_t rows) {
  if (values.size() != rows * parameters_.size())
    throw Error("the query has a parameter with no value");
  arena_.reset();
  SQLFreeStmt(handle_.get(), SQL_CLOSE);
  for (std::size_t index = 0; index < parameters_.size(); ++index) bind(index, values, rows);
  outcomes_.assign(rows, SQL_PARAM_SUCCESS);
  link_.check(SQLSetStmtAttr(handle_.get(), SQL_ATTR_PARAMSET_SIZE, sql_number(rows), 0), handle_);
  link_.check(SQLSetStmtAttr(handle_.get(), SQL_ATTR_PARAM_STATUS_PTR, outcomes_.data(), 0),
              handle_);
  link_.watch(handle_, [&]() -> SQLRETURN {
    SQLRETURN code = SQLExecute(handle_.get());
    // A driver may report on each row apart, and call it a success if only some rows failed.
    const auto has_failed = [&] { return std::ranges::contains(outcomes_, SQL_PARAM_ERROR); };
    while (rows > 1 && SQL_SUCCEEDED(code) && (code == SQL_SUCCESS || !has_failed()))
      code = SQLMoreResults(handle_.get());
    return has_failed() ? SQLRETURN{SQL_ERROR} : code;
  });
}

SQLLEN Statement::rows_changed() const {
  SQLLEN count = 0;
  link_.check(SQLRowCount(handle_.get(), &count), handle_);
  if (count < 0) throw Error("the database does not tell how many rows an update changed");
  return count;
}

void Statement::run_catalog(absl::FunctionRef<SQLRETURN(SQLHANDLE)> call) {
  link_.watch(handle_, [&] { return call(handle_.get()); });
  describe_result();
}

Column Statement::describe(SQLUSMALLINT place) const {
  std::array<SQLCHAR, 1024> name{};
  std::array<char, 128> type_name{};
  SQLSMALLINT type = 0;
  SQLSMALLINT digits = 0;
  link_.check(SQLDescribeCol(handle_.get(), place, name.data(), name.size(), nullptr, &type,
                             nullptr, &digits, nullptr),
              handle_);
  SQLColAttribute(handle_.get(), place, SQL_DESC_TYPE_NAME, type_name.data(), type_name.size(),
                  nullptr, nullptr);
  // The length is left to the server, since drivers make one up where there is no limit.
  return {reinterpret_cast<char*>(name.data()), kind_for(type, type_name.data()), digits};
}

void Statement::describe_result() {
  SQLSMALLINT count = 0;
  link_.watch(handle_, [&] { return SQLNumResultCols(handle_.get(), &count); });
  if (count == 0) throw Error("the statement is not a query");
  for (SQLSMALLINT place = 1; place <= count; ++place) columns.push_back(describe(place));
}

bool Statement::read_cell(SQLUSMALLINT place, bool as_bytes) {
  cell_.clear();
  const std::size_t terminator = as_bytes ? 0 : 1;
  for (std::size_t room = kFirstReadBytes;;) {
    char* const end = cell_.reserve(room + terminator);
    SQLLEN left = 0;
    const SQLRETURN code = SQLGetData(handle_.get(), place, as_bytes ? SQL_C_BINARY : SQL_C_CHAR,
                                      end, static_cast<SQLLEN>(room + terminator), &left);
    if (!link_.check(code, handle_)) return true;
    if (left == SQL_NULL_DATA) return false;
    const bool is_all = left != SQL_NO_TOTAL && static_cast<std::size_t>(left) <= room;
    cell_.advance_to(end + (is_all ? left : room));
    if (is_all) return true;
    room = left == SQL_NO_TOTAL ? 2 * room : left - room;
  }
}

bool Statement::next(Buffer& out) {
  if (!link_.watch(handle_, [&] { return SQLFetch(handle_.get()); })) return false;
  RowWriter row(out);
  SQLUSMALLINT place = 0;
  for (const Column& column : columns) {
    if (!read_cell(++place, column.kind == Kind::Bytes)) {
      row.add_null();
    } else if (column.kind == Kind::Bytes) {
      row.add_bytes(cell_.view());
    } else {
      row.add(column.kind, cell_.view());
    }
  }
  row.end();
  return true;
}

}  // namespace headrace::database::odbc
