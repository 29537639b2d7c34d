#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "record/buffer.h"

namespace headrace {

inline std::string_view without_outer_spaces(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

// What has a meaning in CSV besides the delimiter. The defaults are those of RFC 4180.
struct CsvDialect {
  std::optional<char> quote = '"';
  std::optional<char> escape;       // Makes plain text of the byte after it, within quotes or not.
  std::string comment;              // Starts a line that is no row.
  std::optional<std::string> null;  // An unquoted field that stands for null.
  bool trim_spaces = false;         // Spaces around a field, quoted or not, are no part of it.

  // Whether rows and fields are found as in RFC 4180, which the vectorised scan knows.
  bool has_standard_syntax() const {
    return quote == '"' && !escape && comment.empty() && !trim_spaces;
  }
  bool is_comment(std::string_view line) const {
    return !comment.empty() && line.starts_with(comment);
  }
  bool is_quoted(std::string_view raw) const { return !raw.empty() && raw.front() == quote; }
  bool can_separate(char delimiter) const { return delimiter != quote && delimiter != escape; }

  std::string_view trimmed(std::string_view raw) const {
    return trim_spaces ? without_outer_spaces(raw) : raw;
  }

  // Writes the value of a raw field to `out`, and returns its end. It is no longer than the field.
  char* read_field(std::string_view raw, char delimiter, char* out) const;
  // False, with `out` in any state, if no field would read back as `text`.
  bool write_field(std::string_view text, char delimiter, Buffer& out) const;
};

}  // namespace headrace
