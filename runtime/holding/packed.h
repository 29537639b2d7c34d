#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "record/buffer.h"
#include "runtime/state/state_store.h"

// Numbers and texts as bytes. A number takes seven bits a byte, and a text follows its length.
namespace headrace {

constexpr std::size_t kMaxPackedNumber = 10;

inline char* pack_number(std::uint64_t number, char* out) {
  for (; number >= 0x80; number >>= 7) *out++ = static_cast<char>(number | 0x80);
  *out++ = static_cast<char>(number);
  return out;
}

inline void pack_number(std::uint64_t number, Buffer& out) {
  out.advance_to(pack_number(number, out.reserve(kMaxPackedNumber)));
}

inline void pack_text(std::string_view text, Buffer& out) {
  char* next = pack_number(text.size(), out.reserve(kMaxPackedNumber + text.size()));
  out.advance_to(next + text.copy(next, text.size()));
}

class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes = {}) : rest_(bytes) {}

  std::string_view rest() const { return rest_; }

  std::string_view bytes(std::size_t count) {
    if (count > rest_.size()) [[unlikely]] {
      fail();
    }
    const std::string_view taken(rest_.data(), count);
    rest_.remove_prefix(count);
    return taken;
  }
  std::uint8_t byte() { return bytes(1)[0]; }
  std::uint64_t number() {
    std::uint64_t number = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const std::uint64_t next = byte();
      number |= (next & 0x7F) << shift;
      if (next < 0x80) return number;
    }
    fail();
  }
  // Of things that take at least a byte each.
  std::size_t count() {
    const std::uint64_t count = number();
    if (count > rest_.size()) fail();
    return count;
  }
  std::string_view text() { return bytes(number()); }

  [[noreturn]] static void fail() { throw DamagedState("held records cannot be read"); }

 private:
  std::string_view rest_;
};

}  // namespace headrace
