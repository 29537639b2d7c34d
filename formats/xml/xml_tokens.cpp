#include "formats/xml/xml_tokens.h"

#include <algorithm>
#include <array>

#include "formats/not_found.h"

namespace headrace {
namespace {

constexpr std::string_view kDoctype = "<!DOCTYPE";
constexpr std::array<XmlSection, 3> kSections{
    {{"<![CDATA[", "]]>"}, {"<!--", "-->"}, {"<?", "?>"}}};

bool starts_a_name(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == ':' ||
         (c & 0x80) != 0;
}

bool continues_a_name(char c) {
  return starts_a_name(c) || (c >= '0' && c <= '9') || c == '-' || c == '.';
}

std::size_t section_end(std::string_view text, std::size_t at, const XmlSection& section) {
  const std::size_t closer = text.find(section.closer, at + section.opener.size());
  return closer == kNone ? kNone : closer + section.closer.size();
}

std::size_t doctype_end(std::string_view text, std::size_t at) {
  bool in_subset = false;
  while ((at = text.find_first_of("\"'<>[]", at)) != kNone) {
    const char c = text[at];
    if (c == '>' && !in_subset) return at + 1;
    if (c == '[' || c == ']') in_subset = c == '[';
    if (c == '"' || c == '\'') at = text.find(c, at + 1);
    if (at == kNone) break;
    const XmlSection* section = xml_section_of(text.substr(at));
    at = section != nullptr ? section_end(text, at, *section) : at + 1;
  }
  return kNone;
}

}  // namespace

const XmlSection* xml_section_of(std::string_view text) {
  for (const XmlSection& section : kSections) {
    if (text.starts_with(section.opener)) return &section;
  }
  return nullptr;
}

std::string_view xml_name_at(std::string_view text, std::size_t at) {
  if (at >= text.size() || !starts_a_name(text[at])) return {};
  std::size_t end = at + 1;
  while (end < text.size() && continues_a_name(text[end])) ++end;
  return text.substr(at, end - at);
}

std::size_t find_tag_end(std::string_view text, std::size_t at, char& quote) {
  for (; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '<' || (c == '>' && quote == 0)) return at;
    if (quote == 0 ? c == '"' || c == '\'' : c == quote) quote = quote == 0 ? c : '\0';
  }
  return kNone;
}

XmlToken xml_token_at(std::string_view text, std::size_t at) {
  if (text[at] != '<') return {XmlToken::Text, std::min(text.find('<', at), text.size())};
  const std::string_view rest = text.substr(at);
  const bool is_end = rest.starts_with("</");
  const std::string_view name = xml_name_at(rest, is_end ? 2 : 1);
  if (name.empty()) {
    if (const XmlSection* section = xml_section_of(rest)) {
      return {section == kSections.data() ? XmlToken::Cdata : XmlToken::Ignored,
              section_end(text, at, *section)};
    }
    if (rest.starts_with(kDoctype)) return {XmlToken::Ignored, doctype_end(text, at + 1)};
    return {XmlToken::Malformed, text.find('<', at + 1)};
  }
  char quote = 0;
  const std::size_t last = find_tag_end(text, name.end() - text.begin(), quote);
  if (last == kNone) return {is_end ? XmlToken::End : XmlToken::Start, kNone, name};
  if (text[last] == '<') return {XmlToken::Malformed, last, is_end ? std::string_view() : name};
  if (is_end) return {XmlToken::End, last + 1, name};
  return {text[last - 1] == '/' ? XmlToken::Empty : XmlToken::Start, last + 1, name};
}

}  // namespace headrace
