#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace headrace {

// Where a text of one length has which literals and digits. It is checked eight bytes at a time.
class FixedLayout {
 public:
  std::size_t size() const { return expected_.size(); }

  void add_literal(std::string_view text) {
    for (const char byte : text) add(byte, 0);
  }
  void add_digits(std::size_t count) {
    for (; count > 0; --count) add('0', 9);
  }
  void add_any_ascii(std::size_t count) {
    for (; count > 0; --count) add(0, kLargestAscii);
  }

  // False for a layout of under eight bytes.
  bool fits(std::string_view text) const {
    if (text.size() != size() || size() < sizeof(Word)) return false;
    const auto excess = [&](std::size_t at) {
      const Word difference = word_at(text, at) ^ word_at(expected_, at);
      return difference | (difference + word_at(headroom_, at));
    };
    const std::size_t last = size() - sizeof(Word);
    Word found = excess(last);
    for (std::size_t at = 0; at < last; at += sizeof(Word)) found |= excess(at);
    return (found & kHighBits) == 0;
  }

 private:
  using Word = std::uint64_t;
  static constexpr Word kHighBits = 0x8080'8080'8080'8080;
  static constexpr int kLargestAscii = 0x7F;

  static Word word_at(std::string_view text, std::size_t at) {
    Word word = 0;
    std::memcpy(&word, text.data() + at, sizeof word);
    return word;
  }
  void add(char expected, int largest_difference) {
    expected_ += expected;
    headroom_ += static_cast<char>(kLargestAscii - largest_difference);
  }

  std::string expected_;
  std::string
      headroom_;  // Added to a byte's difference, it sets the high bit if that is too large.
};

}  // namespace headrace
