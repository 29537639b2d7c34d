#include "formats/csv/csv_dialect.h"

#include <algorithm>

namespace headrace {
namespace {

using namespace std::string_view_literals;

// What a backslash makes of a letter, as MySQL and PostgreSQL write them.
constexpr std::string_view kLetters = "nrtbfv0";
constexpr std::string_view kControls = "\n\r\t\b\f\v\0"sv;

bool is_break(char c, char delimiter) { return c == delimiter || c == '\n' || c == '\r'; }

// Nothing where the pair is no escape, as in C:\data.
std::optional<char> unescape(char c, char delimiter, const CsvDialect& dialect) {
  if (is_break(c, delimiter) || c == dialect.quote || c == dialect.escape) return c;
  if (dialect.comment.starts_with(c)) return c;
  const std::size_t letter = kLetters.find(c);
  if (dialect.escape != '\\' || letter == std::string_view::npos) return std::nullopt;
  return kControls[letter];
}

void write_quoted(std::string_view text, const CsvDialect& dialect, Buffer& out) {
  const char quote = *dialect.quote;
  out.append(quote);
  for (const char c : text) {
    if (c == quote || c == dialect.escape) out.append(dialect.escape.value_or(quote));
    out.append(c);
  }
  out.append(quote);
}

void write_escaped(std::string_view text, char delimiter, char escape, Buffer& out) {
  for (const char c : text) {
    const bool is_special = is_break(c, delimiter) || c == escape;
    const std::size_t control = is_special && escape == '\\' ? kControls.find(c) : kControls.size();
    if (is_special) out.append(escape);
    out.append(control < kControls.size() ? kLetters[control] : c);
  }
}

}  // namespace

char* CsvDialect::read_field(std::string_view raw, char delimiter, char* out) const {
  raw = trimmed(raw);
  const bool quoted = is_quoted(raw);
  if (quoted) raw = raw.substr(1, raw.size() - 2);
  if (quoted && !escape) {
    for (std::size_t at = 0; (at = raw.find(*quote)) != std::string_view::npos;) {
      out += raw.copy(out, at + 1);
      raw.remove_prefix(std::min(at + 2, raw.size()));
    }
    return out + raw.copy(out, raw.size());
  }
  for (std::size_t at = 0; at < raw.size(); ++at) {
    const char c = raw[at];
    if (c == escape && at + 1 < raw.size()) {
      const std::optional<char> meant = unescape(raw[++at], delimiter, *this);
      if (!meant) *out++ = c;
      *out++ = meant.value_or(raw[at]);
    } else {
      *out++ = c;
      if (quoted && c == quote) ++at;
    }
  }
  return out;
}

bool CsvDialect::write_field(std::string_view text, char delimiter, Buffer& out) const {
  const auto is_special = [&](char c) {
    return is_break(c, delimiter) || c == quote || c == escape;
  };
  if (text != null && std::ranges::none_of(text, is_special)) {
    out.append(text);
    return true;
  }
  if (quote) {
    write_quoted(text, *this, out);
    return true;
  }
  if (!escape) return false;
  const std::size_t start = out.size();
  write_escaped(text, delimiter, *escape, out);
  return out.view().substr(start) != null;
}

}  // namespace headrace
