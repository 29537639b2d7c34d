#include "runtime/document/yaml_writer.h"

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <yaml-cpp/emitter.h>

#include <algorithm>

#include "expr/regex.h"
#include "runtime/log.h"

namespace headrace {
namespace {

// Of a map or list on one line, with its indentation. It leaves room for a key.
constexpr std::size_t kFlowWidth = 84;

// Control characters and Unicode's line ends, other than LF and tab.
bool needs_escapes(const std::string& text) {
  static const Regex special(R"([\x00-\x08\x0B-\x1F\x7F-\x9F\x{2028}\x{2029}\x{FEFF}])");
  return special.search(text, 0, {});
}

// To us, or to a tool that reads YAML 1.1.
bool looks_typed(const std::string& text) {
  static const Regex typed(R"((?i)true|false|yes|no|on|off|y|n|)"
                           R"([-+]?(\.?[0-9][0-9_.:e+-]*|0[xob].*|\.inf|\.nan))");
  return typed.match_whole(text);
}

// Plain if it can be, and else in double quotes.
std::string emitted(const std::string& text, bool in_flow, bool quoted) {
  YAML::Emitter out;
  if (in_flow) out << YAML::Flow << YAML::BeginSeq;
  // The emitter would leave some of those as they are, and take a document's markers for plain.
  if (needs_escapes(text)) out.SetOutputCharset(YAML::EscapeNonAscii);
  if (quoted || needs_escapes(text) || text.starts_with("---") || text.starts_with("..."))
    out << YAML::DoubleQuoted;
  out << text;
  return out.c_str() + (in_flow ? 1 : 0);
}

bool fits_block_scalar(const std::string& text) {
  const std::size_t last = text.find_last_not_of(" \t\n");
  return text.contains('\n') && last != std::string::npos &&
         text.find('\n', last) >= text.size() - 1 && !needs_escapes(text);
}

std::string block_scalar(const std::string& text, std::size_t indent) {
  const bool ends_line = text.ends_with('\n');
  const char first = text[text.find_first_not_of('\n')];
  std::string lines =
      fmt::format(" |{}{}", first == ' ' || first == '\t' ? "2" : "", ends_line ? "" : "-");
  for (const absl::string_view line :
       absl::StrSplit(text.substr(0, text.size() - (ends_line ? 1 : 0)), '\n'))
    lines += line.empty() ? "\n" : '\n' + std::string(indent, ' ') + std::string(line);
  return lines;
}

// Nested values and expressions read better in a block, and so does what is yet to be filled in.
bool holds_only_words(const Json& value) {
  return !value.contains(YamlWriter::kComment) && std::ranges::none_of(value, [](const Json& item) {
    if (!item.is_string()) return item.is_structured();
    const auto& text = item.get_ref<const std::string&>();
    return text.empty() || text.contains("${") || text.contains('\n');
  });
}

const Node* item_of(const Node* was, const std::string& key, std::size_t index) {
  if (was == nullptr) return nullptr;
  if (was->kind == Node::Map) return was->find(key);
  return index < was->items.size() ? &was->items[index] : nullptr;
}

}  // namespace

std::string YamlWriter::scalar(const Json& value, bool in_flow, const Node* was) const {
  if (!value.is_string()) return dump(value);
  const auto& text = value.get_ref<const std::string&>();
  const bool was_quoted = was != nullptr && was->quoted;
  // Quotes make a parameter text, so they outlast an edit of its digits.
  const bool quoted = looks_typed(text)
                          ? strings_ == Strings::Text || (was_quoted && looks_typed(was->text))
                          : was_quoted && was->text == text;
  std::string written = emitted(text, in_flow, quoted);
  // Single quotes spare a pattern its doubled backslashes.
  if (written == text || !written.contains('\\') || needs_escapes(text) ||
      text.find_first_of("\t\n") != std::string::npos)
    return written;
  return '\'' + absl::StrReplaceAll(text, {{"'", "''"}}) + '\'';
}

std::string YamlWriter::flow(const Json& value, const Node* was) const {
  if (!value.is_structured()) return scalar(value, true, was);
  std::vector<std::string> items;
  for (const auto& [key, item] : value.items()) {
    items.push_back((value.is_object() ? scalar(key, true) + ": " : "") +
                    flow(item, item_of(was, key, items.size())));
  }
  const char* brackets = value.is_object() ? "{}" : "[]";
  return fmt::format("{}{}{}", brackets[0], fmt::join(items, ", "), brackets[1]);
}

std::string YamlWriter::after_key(const Json& value, std::size_t indent, const Node* was) const {
  if (value.is_null()) return "";
  if (value.is_string() && fits_block_scalar(value)) return block_scalar(value, indent + 2);
  if (!value.is_structured()) return ' ' + scalar(value, false, was);
  if (value.empty()) return ' ' + flow(value);
  // The sections, and each stage and rule, have a line for each entry.
  if ((value.is_array() || indent > 2) && holds_only_words(value)) {
    const std::string line = flow(value, was);
    const bool is_row_of_numbers = value.is_array() && value[0].is_number();
    if (indent + line.size() <= kFlowWidth || is_row_of_numbers) return ' ' + line;
  }
  return '\n' + std::string(indent + 2, ' ') + block(value, indent + 2, was);
}

std::string YamlWriter::block(const Json& value, std::size_t indent, const Node* was) const {
  std::vector<std::string> entries;
  std::size_t index = 0;
  for (const auto& [key, item] : value.items()) {
    const Node* old = item_of(was, key, index++);
    if (key == kComment) {
      for (const absl::string_view line : absl::StrSplit(
               item.get_ref<const std::string&>(), absl::ByAnyChar("\r\n"), absl::SkipWhitespace()))
        entries.push_back("# " + printable(std::string(line)));
    } else if (value.is_object()) {
      entries.push_back(scalar(key, false) + ':' + after_key(item, indent, old));
    } else if (item.is_object() && !item.empty()) {
      entries.push_back("- " + block(item, indent + 2, old));
    } else {
      entries.push_back('-' + after_key(item, indent, old));
    }
  }
  return fmt::format("{}", fmt::join(entries, '\n' + std::string(indent, ' ')));
}

}  // namespace headrace
