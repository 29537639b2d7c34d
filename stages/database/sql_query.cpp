// An entry of a pipeline's `queries` section.
#include <fmt/format.h>

#include <algorithm>

#include "database/named_query.h"
#include "database/reader_pool.h"
#include "database/row_format.h"
#include "expr/secrets.h"
#include "formats/byte_scan.h"
#include "record/text.h"
#include "runtime/pipeline/queries.h"
#include "stages/database/connecting.h"

namespace headrace::database {
namespace {

constexpr std::size_t kMostResultBytes = 16'000'000;

void decode_rows(std::vector<Column> columns, QueryResult& result) {
  // SQLite names a column after its expression, with any secret in it.
  for (Column& column : columns) column.name = hide_secrets(std::move(column.name));
  const Shape* shape = RowDecoder(columns).shape(result.memory);
  result.columns.assign(shape->names().begin(), shape->names().end());
  if (!is_valid_utf8(result.text.view()))
    throw QueryFailure(QueryFailure::Broken, "the result holds text that is not UTF-8");
  for (std::string_view rows = result.text.view(); !rows.empty();)
    result.rows.push_back(RowDecoder::take_row(rows, shape, result.memory));
}

QueryFailure failure_for(const Error& error) {
  if (error.blames_values()) {
    return {QueryFailure::BadValue,
            hide_secrets(fmt::format("the database refuses a value: {}", error.what()))};
  }
  if (error.is_missing_table())
    return {QueryFailure::Unavailable, "its table does not exist, or not yet", error.what()};
  return {QueryFailure::Broken, "the database refuses its SQL", error.what()};
}

class SqlQuery final : public Query {
 public:
  explicit SqlQuery(Settings& settings)
      : pool_(address_setting(settings)),
        sql_(settings.text({.key = "sql", .help = "A SELECT, with `:name` for each parameter."})) {
    find_parameters(settings);
    read_types(settings);
    max_rows_ = settings.integer({.key = "max_rows",
                                  .help = "A result with more rows is refused, not cut short.",
                                  .fallback = "10000",
                                  .min = 1,
                                  .max = 1'000'000});
    time_limit_ = settings.duration({.key = "time_limit",
                                     .help = "For one request, with any wait for the database.",
                                     .fallback = "5s",
                                     .min = 1,
                                     .max = 300'000});
  }

  std::unique_ptr<QueryResult> run(std::span<const Value> values) override {
    std::vector<Value> bound;
    bound.reserve(sql_.names().size());
    for (const std::string& used : sql_.names())
      bound.push_back(values[find_parameter(used) - parameters.begin()]);
    auto result = std::make_unique<QueryResult>();
    std::vector<Column> columns;
    const auto deadline = ReaderPool::Clock::now() + time_limit_;
    try {
      pool_.read(deadline, [&](Connection& connection) {
        const std::unique_ptr<Rows> rows = connection.query(sql_.sql(connection.dialect()), bound);
        fetch(*rows, deadline, result->text);
        columns = rows->columns;
      });
    } catch (const QueryFailure&) {
      throw;
    } catch (const ReaderPool::TimeIsUp&) {
      throw QueryFailure(
          QueryFailure::TooSlow,
          fmt::format("it took over its `time_limit` of {} ms", time_limit_.count()));
    } catch (const Error& error) {
      throw failure_for(error);
    } catch (const std::runtime_error& error) {
      throw QueryFailure(QueryFailure::Unavailable,
                         "its database does not exist yet, or cannot be reached", error.what());
    }
    decode_rows(std::move(columns), *result);
    return result;
  }

 private:
  std::vector<QueryParameter>::iterator find_parameter(const std::string& wanted) {
    return std::ranges::find(parameters, wanted, &QueryParameter::name);
  }

  void find_parameters(Settings& settings) {
    for (const std::string& used : sql_.names()) {
      if (find_parameter(used) == parameters.end()) parameters.push_back({used});
    }
    if (find_parameter(kFormatArgument) != parameters.end()) {
      settings.problem("sql", fmt::format("a parameter cannot be called :{}", kFormatArgument),
                       "In a request, that name chooses between JSON and CSV.");
    }
  }

  void read_types(Settings& settings) {
    static const std::vector<std::string> types{"text", "integer", "number"};
    for (const auto& [typed, type] : settings.named_texts(
             {.key = "types",
              .help = "Parameters that are an `integer` or a `number`. The others are `text`.",
              .fallback = ""})) {
      const auto parameter = find_parameter(typed);
      const auto known = std::ranges::find(types, type);
      if (parameter == parameters.end()) {
        settings.problem("types", fmt::format("the SQL does not use :{}", typed),
                         text::suggest(typed, sql_.names()));
      } else if (known == types.end()) {
        settings.problem("types", fmt::format("'{}' is not a type of parameter", type),
                         fmt::format("The types are: {}.", fmt::join(types, ", ")));
      } else {
        parameter->type = static_cast<QueryParameter::Type>(known - types.begin());
      }
    }
  }

  void fetch(Rows& rows, ReaderPool::Clock::time_point deadline, Buffer& out) const {
    out.clear();
    for (std::int64_t count = 1; rows.next(out); ++count) {
      if (count > max_rows_) {
        throw QueryFailure(QueryFailure::TooLarge,
                           fmt::format("the result has over {} rows, its `max_rows`", max_rows_));
      }
      if (out.size() > kMostResultBytes) {
        throw QueryFailure(QueryFailure::TooLarge,
                           fmt::format("the result has over {} bytes", kMostResultBytes));
      }
      if (ReaderPool::Clock::now() > deadline) throw ReaderPool::TimeIsUp();
    }
  }

  ReaderPool pool_;
  NamedQuery sql_;
  std::int64_t max_rows_ = 0;
  std::chrono::milliseconds time_limit_{};
};

const RegisteredQueries kRegistered([](Settings& settings) -> std::shared_ptr<Query> {
  return std::make_shared<SqlQuery>(settings);
});

}  // namespace
}  // namespace headrace::database
