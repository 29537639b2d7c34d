#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>

#include "importer/stages/jdbc_connection.h"
#include "importer/stages/translators.h"

namespace headrace::importer {
namespace {

// Where a lookup's row waits until its columns are moved to their fields.
constexpr std::string_view kRow = "/lookup_row";

// It may end up within another statement.
std::string statement_of(Config& config) {
  std::string sql = trimmed(replaced(config.text("query"), "\r\n", "\n"));
  if (sql.ends_with(';')) sql.pop_back();
  return sql;
}

// Names are quoted here. PostgreSQL reads one without quotes as lower case.
std::string as_unquoted(const std::string& name, const Json& connection) {
  const bool folds = connection.at("url").get<std::string>().starts_with("postgresql:");
  return folds && !name.contains("${") ? absl::AsciiStrToLower(name) : name;
}

std::string path_of_column(const std::string& column) {
  return matches(R"(\w+)", column) ? '/' + column : "/'" + replaced(column, "'", "\\'") + '\'';
}

// Turns the record's values in a query into parameters. A string that holds one becomes one whole.
class Binder {
 public:
  explicit Binder(const std::string& source) {
    for (const Piece& piece : pieces_of(source)) {
      if (piece.is_expression) {
        add_expression("${" + piece.text + '}');
      } else {
        add_sql(piece.text);
      }
    }
    if (in_string_) sql += '\'' + string_;
  }

  std::string sql;
  Json parameters = Json::object();

 private:
  static bool varies(const std::string& source) {
    return matches(R"(.*\$\{.*\b(record|time):.*)", source);
  }

  std::string bind(const std::string& value) {
    const Strings field = match(R"(.*?record:\w+\(\s*['"][^'"]*?(\w+)['"].*)", value);
    const std::string name = names_.make(field.empty() ? "" : field[1], "value");
    parameters[name] = value;
    return ':' + name;
  }

  void add_expression(const std::string& source) {
    if (in_string_) {
      string_ += source;
      value_ += source;
    } else if (comment_end_.empty()) {
      sql += varies(source) ? bind(source) : source;
    }
  }

  void add_sql(std::string_view text) {
    while (!text.empty()) {
      const std::size_t length = in_string_ ? take_in_string(text) : take_outside(text);
      text.remove_prefix(length);
    }
  }

  std::size_t take_in_string(std::string_view text) {
    const std::size_t length = text.starts_with("''") ? 2 : 1;
    if (text[0] == '\'' && length == 1) {
      sql += varies(value_) ? bind(value_) : '\'' + string_ + '\'';
      in_string_ = false;
      string_ = value_ = "";
    } else {
      string_ += text.substr(0, length);
      value_ += text[0];
    }
    return length;
  }

  std::size_t take_outside(std::string_view text) {
    if (!comment_end_.empty()) {
      if (text.starts_with(comment_end_)) comment_end_ = {};
    } else if (text.starts_with("--") || text.starts_with("/*")) {
      comment_end_ = text[0] == '-' ? "\n" : "*/";
    } else if (text[0] == '\'') {
      in_string_ = true;
      return 1;
    }
    sql += text[0];
    return 1;
  }

  Names names_;
  bool in_string_ = false;
  std::string string_;  // As SQL spells it,
  std::string value_;   // and as a template.
  std::string_view comment_end_;
};

// Each column that is to have another name than its own, with the field's path.
Pairs mapped_columns(std::list<Config>& mappings) {
  Pairs result;
  bool renames = false;
  for (Config& mapping : mappings) {
    const std::string column = mapping.text("columnName");
    const std::string field = mapping.text("field");
    mapping.choice("dataType", {{"USE_COLUMN_TYPE", ""}});
    mapping.choice("paramValue", {{"?", ""}});
    if (column.empty() || field.empty()) continue;
    result.emplace_back(column, field);
    renames |= path_of_column(column) != field;
  }
  return renames ? result : Pairs();
}

Json cache_of(Config& config) {
  if (!config.flag("cacheConfig.enabled")) return {{"cache_size", 0}};
  const Json size = amount(config.text("cacheConfig.maxSize", "-1"));
  const std::string unit = config.choice(
      "timeUnit",
      {{"SECONDS", "s"}, {"MILLISECONDS", "ms"}, {"MINUTES", "m"}, {"HOURS", "h"}, {"DAYS", "d"}});
  return {{"cache_size", size == -1 ? Json() : size},
          {"cache_for", config.text("expirationTime", "1") + unit}};
}

}  // namespace

void jdbc_query(Translation& stage) {
  Config& config = stage.config;
  Json settings = jdbc_connection(stage);
  const std::string offset = config.text("initialOffset", "0");
  const std::string query = statement_of(config);
  settings["query"] = replaced(replaced(query, "${OFFSET}", offset), "${offset}", offset);
  if (config.flag("isIncrementalMode", true)) {
    const std::string column = config.text("offsetColumn");
    const bool is_quoted = query.contains('"' + column + '"');
    settings["cursor"] = Strings{is_quoted ? column : as_unquoted(column, settings)};
    settings["poll_interval"] = duration(amount(config.text("queryInterval", "10")));
    stage.note("the last column of `cursor` must be unique; add the key if this one is not");
    if (matches(R"((?i).*\b(limit|top|rownum|fetch\s+first)\b.*)", query))
      stage.lose("remove the limit from `query`, or no row beyond it is ever read");
  } else {
    stage.note("the query runs once in each run; give the pipeline a `schedule` to repeat it");
  }
  stage.add("database_query", settings);
  config.choice("jdbcRecordType", {{"LIST_MAP", ""}});
  config.ignore(R"(offsetColumn|queryInterval|txnMaxSize|\w*[jJ][dD][bB][cC]NsHeader\w+|)"
                R"(disableValidation|commonSourceConfigBean\.(queries|num|noMoreData)\w+)");
}

void jdbc_lookup(Translation& stage) {
  Config& config = stage.config;
  const Binder query(statement_of(config));
  const Pairs columns = mapped_columns(config.groups("columnMappings"));
  const std::string many = config.choice(
      "multipleValuesBehavior", {{"FIRST_ONLY", "first"}, {"SPLIT_INTO_MULTIPLE_RECORDS", "list"}});
  const bool is_staged = !columns.empty() || many == "list";
  Json settings = jdbc_connection(stage);
  settings.update(
      {{"query", query.sql},
       {"parameters", query.parameters},
       {"into", is_staged ? kRow : ""},
       {"on_missing", config.choice("missingValuesBehavior",
                                    {{"PASS_RECORD_ON", "pass"}, {"SEND_TO_ERROR", ""}})},
       {"on_many", many}});
  settings.update(cache_of(config));
  stage.add("database_lookup", settings);
  config.ignore(R"(cacheConfig\..*|validateColumnMappings)");
  if (!query.parameters.empty())
    stage.note(
        "the record's values are bound as parameters, so they cannot name a table or column");
  if (!is_staged) return;

  if (many == "list") stage.add("pivot", {{"field", kRow}});
  for (const auto& [column, field] : columns) {
    stage.add_entry("rename_fields", "fields", std::string(kRow) + path_of_column(column),
                    field)["overwrite"] = true;
  }
  stage.add("remove_fields", {{"fields", Json::array({kRow})}, {"when", "${empty f:value()}"}});
  const Strings selected = match(R"((?i)\s*select\b(.*?)\bfrom\b.*)", query.sql);
  if (selected.empty() || matches(R"(.*\*\s*(,.*)?)", selected[1]) ||
      std::ranges::count(selected[1], ',') >= std::ssize(columns)) {
    stage.lose(fmt::format("a column with no mapping is under {}, not at the top", kRow));
  }
}

void jdbc_producer(Translation& stage) {
  Config& config = stage.config;
  const std::string operation = config.text("defaultOperation", "INSERT");
  if (operation != "INSERT" || config.text("changeLogFormat", "NONE") != "NONE") {
    config.ignore(".*");
    return stage.add_placeholder("updating or deleting rows by JDBC Producer");
  }
  Json settings = jdbc_connection(stage);
  for (const auto& [column, field] : mapped_columns(config.groups("columnNames"))) {
    const std::string path = path_of_column(as_unquoted(column, settings));
    if (path != field) stage.add_entry("rename_fields", "fields", field, path)["overwrite"] = true;
  }
  const std::string schema = config.text("schema");
  const std::string table = (schema.empty() ? "" : schema + '.') +
                            config.text("tableNameTemplate", config.text("tableName"));
  settings["table"] = config.flag("encloseTableName") ? table : as_unquoted(table, settings);
  stage.add("database_table", settings);
  stage.note(
      "every record is inserted, whatever its sdc.operation.type; one with a field that has no "
      "column is an error record");
  config.ignore(R"(unsupportedAction|useMultiRow\w+|maxPrepStmt\w+|rollbackOnError)");
}

}  // namespace headrace::importer
