#include "expr/lexer.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>

#include "record/text.h"

namespace headrace::expr {
namespace {

constexpr std::string_view kSymbols[] = {"==", "!=", "<=", ">=", "&&", "||", "<", ">",
                                         "!",  "+",  "-",  "*",  "/",  "%",  "?", ":",
                                         ".",  ",",  "(",  ")",  "[",  "]",  "}"};

constexpr std::string_view kStraightQuotes = "Use straight quotes: ' or \".";

// Slips that people make, and what to say about each.
constexpr std::pair<std::string_view, std::string_view> kSlips[] = {
    {"===", "Write '==' to compare."},
    {"!==", "Write '!=' for \"not equal\"."},
    {"<>", "Write '!=' for \"not equal\"."},
    {"${", "Inside '${...}', a name needs no '${' of its own."},
    {"=", "Write '==' to compare."},
    {"&", "Write '&&' or 'and'."},
    {"|", "Write '||' or 'or'."},
    {"‘", kStraightQuotes},
    {"’", kStraightQuotes},
    {"“", kStraightQuotes},
    {"”", kStraightQuotes},
    {"\u00A0", "This is a no-break space. Use a plain one."},
};

bool is_digit_at(std::string_view source, std::size_t at) {
  return at < source.size() && absl::ascii_isdigit(source[at]);
}

std::size_t skip_digits(std::string_view source, std::size_t at) {
  while (is_digit_at(source, at)) ++at;
  return at;
}

std::size_t skip_number(std::string_view source, std::size_t at) {
  at = skip_digits(source, at);
  if (source.substr(at).starts_with('.')) at = skip_digits(source, at + 1);
  if (at + 1 < source.size() && absl::ascii_tolower(source[at]) == 'e') {
    const std::size_t digits = at + (source[at + 1] == '+' || source[at + 1] == '-' ? 2 : 1);
    if (is_digit_at(source, digits)) at = skip_digits(source, digits);
  }
  return at;
}

std::size_t skip_name(std::string_view source, std::size_t at) {
  while (at < source.size()) {
    std::size_t next = at;
    UChar32 character = 0;
    U8_NEXT_UNSAFE(source, next, character);
    if (u_hasBinaryProperty(character, UCHAR_XID_CONTINUE) == 0) break;
    at = next;
  }
  return at;
}

std::size_t skip_string(std::string_view source, std::size_t begin) {
  const char quote = source[begin];
  for (std::size_t at = begin + 1; at < source.size(); ++at) {
    if (source[at] == quote) return at + 1;
    if (source[at] != '\\') continue;
    if (++at == source.size()) break;
    if (source[at] != '\\' && source[at] != quote) {
      const std::string_view escaped = text::prefix(source.substr(at), 1);
      refuse({at - 1, at + escaped.size()}, fmt::format("'\\{}' is not an escape", escaped),
             fmt::format("Double the backslash: \\\\{}", escaped));
    }
  }
  refuse({begin, begin + 1}, "this quote is never closed");
}

std::size_t skip_symbol(std::string_view source, std::size_t at) {
  const std::string_view rest = source.substr(at);
  const auto* symbol = std::ranges::find_if(kSymbols, [&](auto s) { return rest.starts_with(s); });
  const std::size_t size = symbol == std::end(kSymbols) ? 0 : symbol->size();
  for (const auto& [slip, hint] : kSlips) {
    if (slip.size() > size && rest.starts_with(slip)) {
      refuse({at, at + slip.size()}, fmt::format("unexpected '{}'", slip), std::string(hint));
    }
  }
  if (size > 0) return at + size;
  const std::string_view character = text::prefix(rest, 1);
  refuse({at, at + character.size()}, fmt::format("unexpected '{}'", character));
}

}  // namespace

Token read_token(std::string_view source, std::size_t at) {
  while (at < source.size() && absl::ascii_isspace(source[at])) ++at;
  const auto token = [&](Token::Kind kind, std::size_t end) {
    return Token{kind, source.substr(at, end - at), {at, end}};
  };
  if (at == source.size()) return token(Token::End, at);
  if (is_digit_at(source, source[at] == '.' ? at + 1 : at)) {
    const std::size_t end = skip_number(source, at);
    return token(end == skip_digits(source, at) ? Token::Integer : Token::Double, end);
  }
  if (source[at] == '\'' || source[at] == '"') return token(Token::String, skip_string(source, at));
  if (const std::size_t end = skip_name(source, at); end > at) return token(Token::Name, end);
  return token(Token::Symbol, skip_symbol(source, at));
}

std::string unquote(std::string_view literal) {
  std::string text;
  for (std::size_t at = 1; at + 1 < literal.size(); ++at) {
    if (literal[at] == '\\') ++at;
    text += literal[at];
  }
  return text;
}

}  // namespace headrace::expr
