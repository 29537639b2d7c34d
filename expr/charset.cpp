#include "expr/charset.h"

#include <fmt/format.h>
#include <unicode/ucnv.h>

#include <string>

#include "record/field_path.h"
#include "record/text.h"

namespace headrace::expr {
namespace {

// ICU says how much room it needs when it had too little.
template <typename Convert>
std::string_view convert_into(Arena& arena, std::size_t expected_size, Convert convert) {
  for (auto capacity = static_cast<std::int32_t>(expected_size);;) {
    char* out = arena.allocate<char>(capacity);
    UErrorCode status = U_ZERO_ERROR;
    const std::int32_t size = convert(out, capacity, status);
    if (status != U_BUFFER_OVERFLOW_ERROR || size <= capacity) {
      return {out, U_SUCCESS(status) ? static_cast<std::size_t>(size) : 0};
    }
    capacity = size;
  }
}

}  // namespace

Charset::Charset(std::string_view name) : converter_(nullptr, ucnv_close) {
  UErrorCode status = U_ZERO_ERROR;
  // To ICU, no name means the host's own encoding.
  if (!name.empty() && !name.contains('\0')) {
    std::string own(name);
    // Java's UTF-16 is big-endian, where ICU's usual one follows the host.
    if (ucnv_compareNames(own.c_str(), "UTF-16") == 0) own = "UTF-16,version=2";
    converter_.reset(ucnv_open(own.c_str(), &status));
  }
  if (converter_ == nullptr) {
    throw SyntaxError(fmt::format("'{}' is not a known character set", name), 0, name.size(),
                      "Common ones are UTF-8, ISO-8859-1 and windows-1252.");
  }
  ucnv_setSubstString(converter_.get(), u"?", 1, &status);
}

std::string_view Charset::encode(std::string_view text, Arena& arena) const {
  if (ucnv_getType(converter_.get()) == UCNV_UTF8 || text.empty()) return text;
  return convert_into(arena, text.size(), [&](char* out, std::int32_t room, UErrorCode& status) {
    return ucnv_fromAlgorithmic(converter_.get(), UCNV_UTF8, out, room, text.data(),
                                static_cast<std::int32_t>(text.size()), &status);
  });
}

std::string_view Charset::decode(std::string_view bytes, Arena& arena) const {
  if (bytes.empty() || (ucnv_getType(converter_.get()) == UCNV_UTF8 && text::is_ascii(bytes)))
    return bytes;
  return convert_into(arena, bytes.size(), [&](char* out, std::int32_t room, UErrorCode& status) {
    return ucnv_toAlgorithmic(UCNV_UTF8, converter_.get(), out, room, bytes.data(),
                              static_cast<std::int32_t>(bytes.size()), &status);
  });
}

}  // namespace headrace::expr
