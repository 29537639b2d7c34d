#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <unicode/utf16.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <charconv>

#include "expr/call.h"
#include "expr/charset.h"
#include "expr/text_builder.h"

namespace headrace::expr {
namespace {

constexpr std::pair<char, Text> kEntities[] = {
    {'<', "&lt;"}, {'>', "&gt;"}, {'&', "&amp;"}, {'"', "&quot;"}, {'\'', "&apos;"}};

// Consumes exactly `count` hexadecimal digits.
std::optional<char32_t> take_hex(Text& text, std::size_t count) {
  std::uint32_t number = 0;
  if (text.size() < count ||
      std::from_chars(text.data(), text.data() + count, number, 16).ptr != text.data() + count) {
    return std::nullopt;
  }
  text.remove_prefix(count);
  return number;
}

// Copies `text` up to the first `stop`, and says whether there is one.
bool copy_until(char stop, Text& text, TextBuilder& out) {
  const Text run = text.substr(0, text.find(stop));
  out.append(run);
  text.remove_prefix(run.size());
  return !text.empty();
}

Text url_encode(Evaluation& evaluation, Text text, const Charset* charset) {
  constexpr Text kHex = "0123456789ABCDEF";
  const auto stays = [](char c) { return absl::ascii_isalnum(c) || Text(" -_.*").contains(c); };
  TextBuilder out(evaluation, text.size() * 2);
  while (!text.empty()) {
    const Text run(text.begin(), std::ranges::find_if(text, stays));
    if (run.empty()) out.append(text.front() == ' ' ? '+' : text.front());
    for (const unsigned char byte : charset->encode(run, evaluation.batch.memory.arena)) {
      const char escape[] = {'%', kHex[byte >> 4], kHex[byte & 15]};
      out.append(escape, sizeof(escape));
    }
    text.remove_prefix(std::max<std::size_t>(run.size(), 1));
  }
  return out.text();
}

Text url_decode(Evaluation& evaluation, Text text, const Charset* charset) {
  Arena& arena = evaluation.batch.memory.arena;
  char* bytes = arena.allocate<char>(text.size() / 3);
  TextBuilder out(evaluation, text.size());
  for (Text rest = text; !rest.empty();) {
    std::size_t count = 0;
    while (rest.starts_with('%')) {
      rest.remove_prefix(1);
      const std::optional<char32_t> byte = take_hex(rest, 2);
      if (!byte) {
        evaluation.fail(fmt::format("'{}' has a '%' without two hexadecimal digits", text));
        return {};
      }
      bytes[count++] = static_cast<char>(*byte);
    }
    if (count > 0) {
      out.append(charset->decode({bytes, count}, arena));
    } else {
      out.append(rest.front() == '+' ? ' ' : rest.front());
      rest.remove_prefix(1);
    }
  }
  return out.text();
}

template <bool kVersion11>
Text escape_xml(Evaluation& evaluation, Text text) {
  TextBuilder out(evaluation, text.size() + 16);
  for (std::size_t at = 0; at < text.size();) {
    UChar32 c = 0;
    U8_NEXT_UNSAFE(text, at, c);
    const bool control = c < ' ' && c != '\t' && c != '\n' && c != '\r';
    if (c == 0 || c == 0xFFFE || c == 0xFFFF || (control && !kVersion11)) continue;
    const auto* entity = std::ranges::find(kEntities, c, &std::pair<char, Text>::first);
    if (entity != std::end(kEntities)) {
      out.append(entity->second);
    } else if (control || (c >= 0x7F && c <= 0x9F && c != 0x85)) {
      char reference[8];
      out.append({reference, fmt::format_to(reference, "&#{};", c)});
    } else {
      out.append_character(c);
    }
  }
  return out.text();
}

// Consumes the entity or numeric reference that `text` starts with.
std::optional<char32_t> take_reference(Text& text) {
  for (const auto& [character, entity] : kEntities) {
    if (text.starts_with(entity)) {
      text.remove_prefix(entity.size());
      return character;
    }
  }
  if (!text.starts_with("&#")) return std::nullopt;
  const bool hex = text.starts_with("&#x") || text.starts_with("&#X");
  std::uint32_t number = 0;
  const auto [end, error] =
      std::from_chars(text.begin() + (hex ? 3 : 2), text.end(), number, hex ? 16 : 10);
  if (error != std::errc() || end == text.end() || *end != ';') return std::nullopt;
  text = {end + 1, text.end()};
  return number;
}

Text unescape_xml(Evaluation& evaluation, Text text) {
  TextBuilder out(evaluation, text.size());
  while (copy_until('&', text, out)) {
    const std::optional<char32_t> character = take_reference(text);
    if (!character) text.remove_prefix(1);
    out.append_character(character.value_or('&'));
  }
  return out.text();
}

// Consumes `\uXXXX`, where the `u` may repeat.
std::optional<char32_t> take_code_unit(Text& text) {
  if (!text.starts_with("\\u")) return std::nullopt;
  text.remove_prefix(std::min(text.find_first_not_of('u', 1), text.size()));
  return take_hex(text, 4);
}

// Consumes an escape other than `\u`, less its backslash.
void append_short_escape(Text& text, TextBuilder& out) {
  const std::size_t most = text.front() <= '3' ? 3 : 2;  // Octal escapes end at \377.
  unsigned octal = 0;
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + std::min(most, text.size()), octal, 8);
  if (error == std::errc()) {
    out.append_character(octal);
    text = {end, text.end()};
    return;
  }
  const std::size_t named = Text("btnfr").find(text.front());
  out.append(named == Text::npos ? text.front() : "\b\t\n\f\r"[named]);
  text.remove_prefix(1);
}

Text unescape_java(Evaluation& evaluation, Text text) {
  TextBuilder out(evaluation, text.size());
  for (Text rest = text; copy_until('\\', rest, out);) {
    if (!rest.starts_with("\\u")) {
      rest.remove_prefix(1);
      if (!rest.empty()) append_short_escape(rest, out);
      continue;
    }
    std::optional<char32_t> character = take_code_unit(rest);
    if (!character) {
      evaluation.fail(fmt::format("'{}' has a '\\u' without four hexadecimal digits", text));
      return {};
    }
    if (Text after = rest; U16_IS_LEAD(*character)) {
      if (const char32_t trail = take_code_unit(after).value_or(0); U16_IS_TRAIL(trail)) {
        character = U16_GET_SUPPLEMENTARY(*character, trail);
        rest = after;
      }
    }
    out.append_character(*character);
  }
  return out.text();
}

}  // namespace

std::span<const Function> escape_functions() {
  static const Function functions[] = {
      {"str:urlEncode(text, charset)", "Encoded as a web form does it, with + for a space.",
       url_encode},
      {"str:urlDecode(text, charset)", "The reverse of str:urlEncode. A malformed % escape fails.",
       url_decode},
      {"str:escapeXML10(text)",
       "Safe to put in XML 1.0. Control characters that it forbids are dropped.",
       escape_xml<false>},
      {"str:escapeXML11(text)",
       "Safe to put in XML 1.1. Control characters become numeric references.", escape_xml<true>},
      {"str:unescapeXML(text)", "With XML's five entities and its numeric references expanded.",
       unescape_xml},
      {"str:unescapeJava(text)", "With backslash escapes such as \\n and \\u00e9 expanded.",
       unescape_java},
  };
  return functions;
}

}  // namespace headrace::expr
