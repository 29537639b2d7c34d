#include <algorithm>
#include <array>

#include "expr/call.h"
#include "expr/charset.h"
#include "expr/text_builder.h"

// Abseil's base64 allocates each result, and reads one alphabet at a time.
namespace headrace::expr {
namespace {

constexpr Text kStandard = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr Text kUrlSafe = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

constexpr std::uint8_t kNoDigit = 0xFF;
constexpr auto kDigitValues = [] {
  std::array<std::uint8_t, 256> values{};
  values.fill(kNoDigit);
  for (std::uint8_t value = 0; value < 64; ++value) {
    values[kStandard[value]] = values[kUrlSafe[value]] = value;
  }
  return values;
}();

Text encode(Evaluation& evaluation, Text bytes, bool url_safe) {
  const std::size_t padded = (bytes.size() + 2) / 3 * 4;
  const std::size_t digits = (bytes.size() * 4 + 2) / 3;
  if (!fits_result(evaluation, padded)) return {};
  const Text alphabet = url_safe ? kUrlSafe : kStandard;
  const auto byte = [&](std::size_t at) -> unsigned {
    return at < bytes.size() ? static_cast<unsigned char>(bytes[at]) : 0;
  };
  char* const start = evaluation.batch.memory.arena.allocate<char>(padded);
  char* out = start;
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const unsigned group = byte(at) << 16 | byte(at + 1) << 8 | byte(at + 2);
    *out++ = alphabet[group >> 18];
    *out++ = alphabet[group >> 12 & 63];
    *out++ = alphabet[group >> 6 & 63];
    *out++ = alphabet[group & 63];
  }
  std::fill(start + digits, out, '=');
  return {start, url_safe ? digits : padded};
}

// Ends at the first padding.
Text decode(Evaluation& evaluation, Text text) {
  text = text.substr(0, text.find('='));
  char* const start = evaluation.batch.memory.arena.allocate<char>(text.size() * 3 / 4);
  char* out = start;
  unsigned bits = 0;
  int held = 0;
  for (const unsigned char digit : text) {
    if (kDigitValues[digit] == kNoDigit) continue;
    bits = bits << 6 | kDigitValues[digit];
    held += 6;
    if (held < 8) continue;
    held -= 8;
    *out++ = static_cast<char>(bits >> held);
  }
  return {start, out};
}

Text encode_text(Evaluation& evaluation, Text text, bool url_safe, const Charset* charset) {
  return encode(evaluation, charset->encode(text, evaluation.batch.memory.arena), url_safe);
}

Value encode_bytes(Evaluation& evaluation, Exactly<Type::Bytes> bytes, bool url_safe) {
  if (bytes.value.is_null()) return {};
  return Value::text(encode(evaluation, bytes.value.as_text(), url_safe));
}

Text decode_text(Evaluation& evaluation, Text text, const Charset* charset) {
  const Text decoded = charset->decode(decode(evaluation, text), evaluation.batch.memory.arena);
  return fits_result(evaluation, decoded.size()) ? decoded : Text();
}

}  // namespace

std::span<const Function> base64_functions() {
  static const Function functions[] = {
      {"base64:encodeString(text, urlSafe, charset)",
       "The text's bytes in that charset, as one line of base64. The URL-safe form has no padding.",
       encode_text},
      {"base64:encodeBytes(bytes, urlSafe)", "The same for bytes. Null gives null.", encode_bytes},
      {"base64:decodeString(text, charset)",
       "The text that base64 stands for. It takes either alphabet, needs no padding, and skips "
       "other characters.",
       decode_text},
      {"base64:decodeBytes(text)", "The same, as bytes.",
       +[](Evaluation& e, Text text) { return Value::bytes(decode(e, text)); }},
  };
  return functions;
}

}  // namespace headrace::expr
