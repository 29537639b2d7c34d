#include "importer/text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "expr/regex.h"
#include "record/trim.h"

namespace headrace::importer {
namespace {

// Of the expression that starts at `at`; npos if it has none.
std::size_t closing_brace(std::string_view source, std::size_t at) {
  for (char quote = 0; at < source.size(); ++at) {
    const char c = source[at];
    if (quote == 0 && c == '}') return at;
    if (quote != 0 && c == '\\') {
      ++at;
    } else if (c == quote) {
      quote = 0;
    } else if (quote == 0 && (c == '\'' || c == '"')) {
      quote = c;
    }
  }
  return std::string_view::npos;
}

}  // namespace

std::vector<Piece> pieces_of(std::string_view source) {
  std::vector<Piece> pieces;
  while (!source.empty()) {
    const std::size_t start = source.find("${");
    const std::size_t end = closing_brace(source, start);
    if (end == std::string_view::npos) {
      pieces.push_back({std::string(source)});
      break;
    }
    if (start > 0) pieces.push_back({std::string(source.substr(0, start))});
    pieces.push_back({trimmed(source.substr(start + 2, end - start - 2)), true});
    source.remove_prefix(end + 1);
  }
  return pieces;
}

std::string literal(std::string_view text) { return replaced(std::string(text), "${", "${'${'}"); }

std::string operand(std::string_view source) {
  const std::vector<Piece> pieces = pieces_of(source);
  if (pieces.empty()) return "''";
  std::string result;
  for (const Piece& piece : pieces) {
    const bool is_last = &piece == &pieces.back();
    if (!is_last) result += "str:concat(";
    result += piece.is_expression
                  ? '(' + piece.text + ')'
                  : '\'' + absl::StrReplaceAll(piece.text, {{"\\", "\\\\"}, {"'", "\\'"}}) + '\'';
    if (!is_last) result += ", ";
  }
  return result.append(pieces.size() - 1, ')');
}

std::string replaced(std::string text, std::string_view old, std::string_view with) {
  absl::StrReplaceAll({{std::string(old), std::string(with)}}, &text);
  return text;
}

std::string trimmed(std::string_view text) { return std::string(text::trimmed(text)); }

std::vector<std::string> match(std::string_view pattern, std::string_view text) {
  const Regex regex(fmt::format("(?s){}", pattern));
  std::vector<std::string_view> groups(regex.group_count() + 1);
  if (!regex.match_whole(text, groups)) return {};
  return {groups.begin(), groups.end()};
}

bool matches(std::string_view pattern, std::string_view text) {
  return !match(pattern, text).empty();
}

std::string Names::make(std::string_view label, std::string_view fallback) {
  constexpr std::size_t kLongest = 40;
  std::string stem;
  for (const char c : label) {
    if (absl::ascii_isalnum(c)) {
      stem += absl::ascii_tolower(c);
    } else if (!stem.empty() && stem.back() != '_') {
      stem += '_';
    }
  }
  if (stem.size() > kLongest) stem.resize(std::min(stem.rfind('_', kLongest), kLongest));
  if (stem.ends_with('_')) stem.pop_back();
  if (stem.empty()) stem = fallback;
  if (absl::ascii_isdigit(stem[0])) stem = fmt::format("{}_{}", fallback, stem);
  std::string name = stem;
  for (int number = 2; !taken_.insert(name).second; ++number)
    name = fmt::format("{}_{}", stem, number);
  return name;
}

bool names_secret(std::string_view name) {
  static const Regex secret(
      "(?is).*(passw|passphrase|pwd|secret|token|credential|authorization|cookie|jaas|keytab|"
      "(api|access|private).?key|(^|[^a-z])pass($|[^a-z])).*");
  return secret.match_whole(name);
}

bool holds_secret(std::string_view value) {
  static const Regex secret(
      R"((?is).*((password|pwd|secret|token)\s*=|://[^/@\s]*:[^@\s]*@|:thin:[^@]+/[^@]+@).*)");
  return secret.match_whole(value);
}

}  // namespace headrace::importer
