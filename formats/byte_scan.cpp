#include "formats/byte_scan.h"

#include <simdjson.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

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

}  // namespace headrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace {

HWY_EXPORT(count_byte_with);

std::size_t count_byte(std::string_view text, char byte) {
  return HWY_DYNAMIC_DISPATCH(count_byte_with)(text, byte);
}

// A value is too short to pay for choosing an instruction set, so this uses the vectors that every
// processor has.
std::size_t find_json_escape(std::string_view text) {
  using Block [[gnu::vector_size(16)]] = unsigned char;
  static_assert(std::endian::native == std::endian::little);
  if (text.size() < sizeof(Block))
    return std::ranges::find_if(text, text::needs_json_escape) - text.begin();
  // The last block overlaps the one before it, which spares a byte-by-byte tail.
  const std::size_t last = text.size() - sizeof(Block);
  for (std::size_t at = 0; true; at = std::min(at + sizeof(Block), last)) {
    Block block;
    std::memcpy(&block, text.data() + at, sizeof block);
    const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2>>(
        (block == '"') | (block == '\\') | (block < 0x20));
    if ((low | high) != 0)
      return at + (low != 0 ? std::countr_zero(low) : 64 + std::countr_zero(high)) / 8;
    if (at == last) return text.size();
  }
}

bool is_valid_utf8(std::string_view bytes) { return simdjson::validate_utf8(bytes); }

}  // namespace headrace
#endif
