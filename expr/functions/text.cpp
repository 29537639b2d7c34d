#include "record/text.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <unicode/bytestream.h>
#include <unicode/casemap.h>

#include <algorithm>

#include "expr/call.h"
#include "expr/functions/trim.h"
#include "expr/text_builder.h"

namespace headrace::expr {
namespace {

template <bool kUpper>
Text change_case(Evaluation& evaluation, Text text) {
  if (text::is_ascii(text)) {
    char* out = evaluation.batch.memory.arena.allocate<char>(text.size());
    std::ranges::transform(
        text, out, [](char c) { return kUpper ? absl::ascii_toupper(c) : absl::ascii_tolower(c); });
    return {out, text.size()};
  }
  TextBuilder out(evaluation, text.size());
  icu::StringByteSink<TextBuilder> sink(&out);
  UErrorCode status = U_ZERO_ERROR;
  // "" is the root locale, so the host's changes nothing.
  if constexpr (kUpper) {
    icu::CaseMap::utf8ToUpper("", 0, text, sink, nullptr, status);
  } else {
    icu::CaseMap::utf8ToLower("", 0, text, sink, nullptr, status);
  }
  if (U_FAILURE(status)) evaluation.fail(fmt::format("cannot change the case of '{}'", text));
  return out.text();
}

std::int64_t length(Evaluation&, Text text) {
  return static_cast<std::int64_t>(text::length(text));
}

Text concat(Evaluation& evaluation, Text first, Text second) {
  TextBuilder out(evaluation, first.size() + second.size());
  out.append(first);
  out.append(second);
  return out.text();
}

Text substring(Evaluation& evaluation, Text text, std::int64_t from, std::int64_t to) {
  if (from < 0 || to < from) {
    evaluation.fail(fmt::format("a substring cannot run from '{}' to '{}'", from, to));
    return {};
  }
  text.remove_prefix(text::prefix(text, from).size());
  return text::prefix(text, to - from);
}

Text truncate(Evaluation& evaluation, Text text, std::int64_t count) {
  if (count >= 0) return text::prefix(text, count);
  evaluation.fail(fmt::format("cannot truncate to the negative length '{}'", count));
  return {};
}

template <bool kLast>
std::int64_t index_of(Evaluation& evaluation, Text text, Text part) {
  const std::size_t at = kLast ? text.rfind(part) : text.find(part);
  return at == Text::npos ? -1 : length(evaluation, text.substr(0, at));
}

bool starts_with(Evaluation&, Text text, Text part) {
  // Most tests fail at the first byte, which is cheaper to look at than `memcmp` is to call.
  return part.empty() || (!text.empty() && text[0] == part[0] && text.starts_with(part));
}

Text replace(Evaluation& evaluation, Text text, Text old, Text replacement) {
  std::size_t at = text.find(old);
  if (at == Text::npos) return text;
  TextBuilder out(evaluation, text.size() + replacement.size());
  std::size_t copied = 0;
  while (at != Text::npos && !evaluation.failed()) {
    out.append(text.substr(copied, at - copied));
    out.append(replacement);
    copied = at + old.size();
    if (copied == text.size()) break;
    // The empty text is found before each character, and at the end.
    at = old.empty() ? at + text::prefix(text.substr(at), 1).size() : text.find(old, copied);
  }
  out.append(text.substr(copied));
  return out.text();
}

template <typename Visit>
void each_piece(Text text, Text separator, Visit visit) {
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(separator), text.size());
    if (const Text piece = trim(text.substr(0, end)); !piece.empty()) visit(piece);
    text.remove_prefix(std::min(end + separator.size(), text.size()));
  }
}

// Trimmed, and without the empty ones.
std::span<Value> pieces_of(Evaluation& evaluation, Text text, Text separator) {
  if (separator.empty()) {
    evaluation.fail("cannot split at an empty separator");
    return {};
  }
  std::size_t count = 0;
  each_piece(text, separator, [&](Text) { ++count; });
  auto* pieces = evaluation.batch.memory.arena.allocate<Value>(count);
  Value* next = pieces;
  each_piece(text, separator, [&](Text piece) { *next++ = Value::text(piece); });
  return {pieces, count};
}

Value split(Evaluation& evaluation, Text text, Text separator) {
  return Value::list(pieces_of(evaluation, text, separator), evaluation.batch.memory);
}

Value split_pairs(Evaluation& evaluation, Text text, Text separator, Text joiner) {
  if (joiner.empty()) return evaluation.fail("cannot split a pair at an empty separator");
  Memory& memory = evaluation.batch.memory;
  const std::span<Value> values = pieces_of(evaluation, text, separator);
  auto* names = memory.arena.allocate<Text>(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Text pair = values[i].as_text();
    const std::size_t at = pair.find(joiner);
    if (at == Text::npos) {
      return evaluation.fail(fmt::format("pair {} of '{}' has no '{}'", i + 1, text, joiner));
    }
    names[i] = trim(pair.substr(0, at));
    values[i] = Value::text(trim(pair.substr(at + joiner.size())));
  }
  const Value map = Value::map({names, values.size()}, values, memory);
  if (map.items().size() == values.size()) return map;
  return evaluation.fail(fmt::format("'{}' has the same key twice", text));
}

}  // namespace

std::span<const Function> text_functions() {
  static const Function functions[] = {
      {"str:toUpper(text)", "In upper case, by Unicode's rules.", change_case<true>},
      {"str:toLower(text)", "In lower case, by Unicode's rules.", change_case<false>},
      {"str:trim(text)", "Without spaces or ASCII control characters at either end.",
       +[](Evaluation&, Text text) { return trim(text); }},
      {"str:length(text)", "The number of characters.", length},
      {"str:isNullOrEmpty(text)", "Whether it is null or has no characters.",
       +[](Evaluation&, Text text) { return text.empty(); }},
      {"str:concat(first, second)", "One text after the other.", concat},
      {"str:substring(text, from, to)",
       "The characters from one index up to, but not including, another. Either may lie past the "
       "end.",
       substring},
      {"str:truncate(text, count)", "At most that many characters from the start.", truncate},
      {"str:indexOf(text, part)", "Where the part first starts, or -1.", index_of<false>},
      {"str:lastIndexOf(text, part)", "Where the part last starts, or -1.", index_of<true>},
      {"str:contains(text, part)", "Whether the part is anywhere in the text.",
       +[](Evaluation&, Text text, Text part) { return text.contains(part); }},
      {"str:startsWith(text, part)", "Whether the text starts with the part.", starts_with},
      {"str:endsWith(text, part)", "Whether the text ends with the part.",
       +[](Evaluation&, Text text, Text part) { return text.ends_with(part); }},
      {"str:replace(text, old, new)", "With every occurrence replaced. Both are plain text.",
       replace},
      {"str:split(text, separator)", "A list of the pieces, trimmed, without the empty ones.",
       split},
      {"str:splitKV(text, separator, joiner)",
       "A map from text such as a=1&b=2. A pair without the joiner, or a repeated key, fails.",
       split_pairs},
  };
  return functions;
}

}  // namespace headrace::expr
