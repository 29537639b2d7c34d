#include "formats/byte_scan.h"

#include <simdjson.h>

#include <algorithm>

#include "record/text.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/byte_scan.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace headrace::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

std::size_t count_byte_with(std::string_view text, char byte) {
  const hn::ScalableTag<std::uint8_t> d;
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  const auto wanted = hn::Set(d, static_cast<std::uint8_t>(byte));
  std::size_t count = 0;
  std::size_t at = 0;
  const std::size_t step = hn::Lanes(d);
  for (; at + 4 * step <= text.size(); at += 4 * step) {
    HWY_UNROLL(4)
    for (std::size_t part = 0; part < 4; ++part) {
      count += hn::CountTrue(d, hn::Eq(hn::LoadU(d, bytes + at + part * step), wanted));
    }
  }
  for (; at < text.size(); ++at) count += text[at] == byte ? 1 : 0;
  return count;
}

std::size_t find_json_escape_with(std::string_view text) {
  const hn::CappedTag<std::uint8_t, 16> d;
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  if (text.size() < hn::Lanes(d))
    return std::ranges::find_if(text, text::needs_json_escape) - text.begin();
  // The last block overlaps the one before it, which spares a byte-by-byte tail.
  const std::size_t last = text.size() - hn::Lanes(d);
  for (std::size_t at = 0; true; at = std::min(at + hn::Lanes(d), last)) {
    const auto v = hn::LoadU(d, bytes + at);
    const auto special = hn::Or(hn::Or(hn::Eq(v, hn::Set(d, '"')), hn::Eq(v, hn::Set(d, '\\'))),
                                hn::Lt(v, hn::Set(d, 0x20)));
    const std::intptr_t lane = hn::FindFirstTrue(d, special);
    if (lane >= 0) return at + static_cast<std::size_t>(lane);
    if (at == last) return text.size();
  }
}

}  // namespace headrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace {

HWY_EXPORT(count_byte_with);
HWY_EXPORT(find_json_escape_with);

std::size_t count_byte(std::string_view text, char byte) {
  return HWY_DYNAMIC_DISPATCH(count_byte_with)(text, byte);
}

std::size_t find_json_escape(std::string_view text) {
  return HWY_DYNAMIC_DISPATCH(find_json_escape_with)(text);
}

bool is_valid_utf8(std::string_view bytes) { return simdjson::validate_utf8(bytes); }

}  // namespace headrace
#endif
