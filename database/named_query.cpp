#include "database/named_query.h"

#include <absl/strings/ascii.h>

#include <algorithm>

namespace headrace::database {
namespace {

// The length of the name that `sql` starts with.
std::size_t name_length(std::string_view sql) {
  const auto ends_name = [](char c) {
    return !absl::ascii_isalnum(c) && c != '_' && (c & 0x80) == 0;
  };
  return std::ranges::find_if(sql, ends_name) - sql.begin();
}

std::size_t length_through(std::string_view sql, std::size_t from, std::string_view closing) {
  const std::size_t at = sql.find(closing, from);
  return at == std::string_view::npos ? sql.size() : at + closing.size();
}

// Of the first token, or of enough of it that the rest reads as another of its kind.
std::size_t token_length(std::string_view sql) {
  if (sql[0] == '\'' || sql[0] == '"' || sql[0] == '`')
    return length_through(sql, 1, sql.substr(0, 1));
  if (sql.starts_with("--")) return length_through(sql, 2, "\n");
  if (sql.starts_with("/*")) return length_through(sql, 2, "*/");
  if (sql.starts_with("::")) return 2;
  if (sql.starts_with("E'") || sql.starts_with("e'")) {
    std::size_t at = 2;
    while (at < sql.size() && (sql[at] != '\'' || sql.substr(at).starts_with("''")))
      at += sql[at] == '\\' || sql[at] == '\'' ? 2 : 1;
    return std::min(at + 1, sql.size());
  }
  if (sql[0] == '$') {
    const std::string_view tag = sql.substr(0, name_length(sql.substr(1)) + 2);
    if (tag.size() > 1 && tag.ends_with('$')) return length_through(sql, tag.size(), tag);
  }
  const std::size_t name = name_length(sql);
  const bool starts_slice =
      sql.substr(name).starts_with(':') && !sql.substr(name).starts_with("::");
  return name == 0 || starts_slice ? name + 1 : name;
}

}  // namespace

NamedQuery::NamedQuery(std::string_view sql) : pieces_(1) {
  while (!sql.empty()) {
    const std::size_t name = sql[0] == ':' ? name_length(sql.substr(1)) : 0;
    if (name > 0 && !absl::ascii_isdigit(sql[1])) {
      names_.emplace_back(sql.substr(1, name));
      pieces_.emplace_back();
      sql.remove_prefix(name + 1);
    } else {
      const std::size_t length = token_length(sql);
      pieces_.back() += sql.substr(0, length);
      sql.remove_prefix(length);
    }
  }
}

std::string NamedQuery::sql(const Dialect& dialect) const {
  std::string sql = pieces_[0];
  for (std::size_t number = 1; number < pieces_.size(); ++number)
    sql += dialect.placeholder(number) + pieces_[number];
  return sql;
}

}  // namespace headrace::database
