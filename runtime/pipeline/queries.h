#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "formats/writer.h"
#include "runtime/settings/settings.h"

// The `queries` section: read-only questions to a database, which the daemon publishes.
namespace headrace {

struct QueryParameter {
  enum class Type : std::uint8_t { Text, Integer, Number };

  std::string name;
  Type type = Type::Text;
};

// A whole result. Each row is a map with exactly the columns.
struct QueryResult {
  Columns columns;
  std::vector<Value> rows;
  // The rows point into these.
  Buffer text;
  Memory memory;
};

// Its message is for whoever asked, who may not know the SQL or where the database is.
struct QueryFailure : std::runtime_error {
  enum Cause : std::uint8_t { BadValue, TooLarge, TooSlow, Unavailable, Broken };

  QueryFailure(Cause cause, const std::string& message, std::string detail = {})
      : std::runtime_error(message), cause(cause), detail(std::move(detail)) {}

  Cause cause;
  std::string detail;  // For the pipeline's owner.
};

class Query {
 public:
  // In a request this chooses how the rows are written, so no parameter has the name.
  static constexpr const char* kFormatArgument = "format";

  virtual ~Query() = default;

  // Takes a value for each of `parameters`. Safe on many threads. Throws `QueryFailure`.
  virtual std::unique_ptr<QueryResult> run(std::span<const Value> values) = 0;

  std::string name;
  std::string description;
  std::vector<QueryParameter> parameters;
};

using Queries = std::vector<std::shared_ptr<Query>>;

// The runtime knows no database, so the code that does registers itself, as a stage does.
struct RegisteredQueries {
  explicit RegisteredQueries(std::shared_ptr<Query> (*make)(Settings&));
};

Queries load_queries(const Node& section, LoadContext& context, Settings& top);
std::vector<Setting> query_settings();

}  // namespace headrace
