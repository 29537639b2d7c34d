#include "formats/bytes/transcoder.h"

#include <fmt/format.h>
#include <unicode/ucnv.h>
#include <unicode/utf16.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>

#include "formats/reader.h"

namespace headrace {
namespace {

using namespace std::string_view_literals;

UConverter* open_converter(const std::string& charset) {
  UErrorCode status = U_ZERO_ERROR;
  return ucnv_open(charset.c_str(), &status);
}

// A chunk must be readable without the bytes before it.
bool has_shift_states(UConverterType type) {
  constexpr std::array kTypes{UCNV_EBCDIC_STATEFUL, UCNV_ISO_2022, UCNV_HZ,    UCNV_SCSU,
                              UCNV_ISCII,           UCNV_UTF7,     UCNV_BOCU1, UCNV_IMAP_MAILBOX,
                              UCNV_COMPOUND_TEXT};
  return std::ranges::contains(kTypes, type);
}

const char* marked_charset(std::string_view head) {
  // The mark of UTF-32LE starts with that of UTF-16LE.
  constexpr std::array<std::pair<std::string_view, const char*>, 5> kMarks{
      {{"\xFF\xFE\0\0"sv, "UTF-32LE"},
       {"\0\0\xFE\xFF"sv, "UTF-32BE"},
       {"\xFF\xFE", "UTF-16LE"},
       {"\xFE\xFF", "UTF-16BE"},
       {"\xEF\xBB\xBF", "UTF-8"}}};
  for (const auto& [mark, charset] : kMarks) {
    if (head.starts_with(mark)) return charset;
  }
  return nullptr;
}

}  // namespace

Transcoder::Transcoder(const std::string& charset)
    : converter_(open_converter(charset), ucnv_close) {
  if (!converter_) return;
  UErrorCode status = U_ZERO_ERROR;
  ucnv_setToUCallBack(converter_.get(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                      &status);
}

std::string Transcoder::fault_in(const std::string& charset) {
  const Transcoder trial(charset);
  if (!trial.converter_) return fmt::format("'{}' is not a known character set", charset);
  if (!has_shift_states(ucnv_getType(trial.converter_.get()))) return {};
  return fmt::format("{} has shift states, so it cannot be read in parts; convert it to UTF-8",
                     charset);
}

std::optional<Transcoder> Transcoder::for_source(std::string_view head,
                                                 const std::string& charset) {
  const char* marked = marked_charset(head);
  if (marked == nullptr && charset.empty()) return std::nullopt;
  const std::string name = marked != nullptr ? marked : charset;
  if (std::string fault = fault_in(name); !fault.empty()) throw FormatError(fault);
  Transcoder transcoder(name);
  const UConverterType type = ucnv_getType(transcoder.converter_.get());
  if (type == UCNV_UTF8) return std::nullopt;
  if (type == UCNV_UTF16 || type == UCNV_UTF32) {
    throw FormatError(
        fmt::format("the input has no byte-order mark, so `charset` must be UTF-{0}LE or UTF-{0}BE",
                    type == UCNV_UTF16 ? 16 : 32));
  }
  return transcoder;
}

void Transcoder::convert(std::string_view bytes, bool is_final, Buffer& out,
                         std::vector<std::uint32_t>& offsets) {
  // No encoding makes more than two UTF-16 units of a byte.
  units_.resize(std::max(units_.size(), 2 * bytes.size() + 2));
  unit_offsets_.resize(units_.size());
  offsets.clear();
  ucnv_resetToUnicode(converter_.get());
  const char* const end = bytes.data() + bytes.size();
  for (const char* next = bytes.data(); true;) {
    const std::size_t base = next - bytes.data();
    char16_t* last = units_.data();
    UErrorCode status = U_ZERO_ERROR;
    ucnv_toUnicode(converter_.get(), &last, &units_.back(), &next, end, unit_offsets_.data(),
                   static_cast<UBool>(is_final), &status);
    const std::size_t count = last - units_.data();
    char* const text = out.reserve(3 * count);
    std::size_t length = 0;
    for (std::size_t at = 0; at < count;) {
      const auto offset = static_cast<std::uint32_t>(base + unit_offsets_[at]);
      const std::size_t from = length;
      UChar32 character = 0;
      U16_NEXT(units_.data(), at, count, character);
      U8_APPEND_UNSAFE(text, length, character);
      for (std::size_t byte = from; byte < length; ++byte) offsets.push_back(offset);
    }
    out.advance_to(text + length);

    const bool is_done = U_SUCCESS(status) != 0;
    status = U_ZERO_ERROR;
    if (is_done)
      return offsets.push_back(bytes.size() - ucnv_toUCountPending(converter_.get(), &status));
    std::array<char, 32> invalid{};
    auto invalid_length = static_cast<std::int8_t>(invalid.size());
    ucnv_getInvalidChars(converter_.get(), invalid.data(), &invalid_length, &status);
    // It may hold back bytes that it read past the fault. They are read again.
    next -= std::max(ucnv_toUCountPending(converter_.get(), &status), 0);
    ucnv_resetToUnicode(converter_.get());
    out.append(kInvalid);
    offsets.insert(offsets.end(), kInvalid.size(), next - bytes.data() - invalid_length);
  }
}

}  // namespace headrace
