#include "importer/yaml.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "expr/regex.h"
#include "importer/text.h"
#include "runtime/log.h"

namespace headrace::importer {
namespace {

constexpr std::size_t kWidth = 100;

// Control characters and Unicode's line ends, other than LF and tab.
bool needs_escapes(const std::string& text) {
  static const Regex special(R"([\x00-\x08\x0B-\x1F\x7F-\x9F\x{2028}\x{2029}\x{FEFF}])");
  return special.search(text, 0, {});
}

bool can_be_plain(const std::string& text, bool in_flow) {
  static const Regex word(R"([\w/$(^\pL][^\t\n]*)");
  static const Regex misread(
      R"((?i)null|true|false|yes|no|on|off|y|n|[0-9][0-9_.:e+-]*|0[xo].*|.*(: | #).*|.*[: ])");
  return word.match_whole(text) && !misread.match_whole(text) &&
         (!in_flow || text.find_first_of(",[]{}?") == std::string::npos);
}

std::string escaped(const std::string& text) {
  // JSON's escapes are YAML's too, but JSON leaves these as they are.
  std::string result = replaced(dump(text), "\x7F", "\\x7F");
  for (int code = 0x80; code <= 0x9F; ++code)
    result = replaced(result, fmt::format("\xC2{:c}", static_cast<char>(code)),
                      fmt::format("\\x{:X}", code));
  for (const auto& [raw, escape] :
       {std::pair{"\u2028", "\\u2028"}, {"\u2029", "\\u2029"}, {"\uFEFF", "\\uFEFF"}})
    result = replaced(result, raw, escape);
  return result;
}

std::string scalar(const Json& value, bool in_flow) {
  if (!value.is_string()) return dump(value);
  const auto& text = value.get_ref<const std::string&>();
  if (needs_escapes(text) || text.find_first_of("\t\n") != std::string::npos) return escaped(text);
  if (can_be_plain(text, in_flow)) return text;
  if (text.find_first_of("\\\"") == std::string::npos) return '"' + text + '"';
  return '\'' + replaced(text, "'", "''") + '\'';
}

// The lines of `|` or `|-`, if they can carry the text.
std::optional<std::string> block_scalar(const std::string& text, const std::string& indent) {
  const std::size_t first = text.find_first_not_of('\n');
  const std::size_t last = text.find_last_not_of(" \t\n");
  if (!text.contains('\n') || last == std::string::npos || needs_escapes(text) ||
      text.find('\n', last) < text.size() - 1) {
    return std::nullopt;
  }
  const bool ends_line = text.ends_with('\n');
  const bool starts_indented = text[first] == ' ' || text[first] == '\t';
  std::string result = fmt::format(" |{}{}\n", starts_indented ? "2" : "", ends_line ? "" : "-");
  for (const absl::string_view line :
       absl::StrSplit(text.substr(0, text.size() - (ends_line ? 1 : 0)), '\n'))
    result += line.empty() ? "\n" : indent + std::string(line) + '\n';
  return result;
}

// Nothing for what reads better as a block: nested values, and expressions.
std::optional<std::string> one_line(const Json& value) {
  std::vector<std::string> items;
  for (const auto& [key, item] : value.items()) {
    if (item.is_structured() || key == kComment) return std::nullopt;
    items.push_back((value.is_object() ? scalar(key, true) + ": " : "") + scalar(item, true));
    if (items.back().contains("${")) return std::nullopt;
  }
  const char* brackets = value.is_object() ? "{}" : "[]";
  return fmt::format("{}{}{}", brackets[0], fmt::join(items, ", "), brackets[1]);
}

std::string block(const Json& value, const std::string& indent);

// What follows `key:` or `-`, whose line has `used` characters so far.
std::string after_key(const Json& value, const std::string& indent, std::size_t used) {
  const std::string deeper = indent + "  ";
  if (value.is_string()) {
    if (const auto lines = block_scalar(value, deeper)) return *lines;
  }
  if (!value.is_structured()) return ' ' + scalar(value, false) + '\n';
  // The sections, and each stage and rule, have a line for each entry.
  const bool is_outer = value.is_object() && !value.empty() && indent.size() <= 2;
  const bool is_long_list = value.is_array() && !value.empty() && value[0].is_number();
  const std::optional<std::string> line = is_outer ? std::nullopt : one_line(value);
  if (line && (used + line->size() < kWidth || is_long_list || value.empty()))
    return ' ' + *line + '\n';
  return '\n' + block(value, deeper);
}

std::string block(const Json& value, const std::string& indent) {
  std::string result;
  for (const auto& [key, item] : value.items()) {
    if (value.is_array() && item.is_object() && !item.empty()) {
      result += block(item, indent + "  ").replace(indent.size(), 1, "-");
    } else if (key == kComment) {
      for (const absl::string_view line : absl::StrSplit(
               item.get_ref<const std::string&>(), absl::ByAnyChar("\r\n"), absl::SkipWhitespace()))
        result += fmt::format("{}# {}\n", indent, printable(std::string(line)));
    } else {
      const std::string start = indent + (value.is_array() ? "-" : scalar(key, false) + ':');
      result += start + after_key(item, indent, start.size());
    }
  }
  return result;
}

}  // namespace

std::string to_yaml(const Json& map) { return block(map, ""); }

}  // namespace headrace::importer
