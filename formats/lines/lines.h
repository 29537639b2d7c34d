#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "formats/byte_scan.h"
#include "record/value.h"

// A line ends with LF, CRLF or CR.
namespace headrace::lines {

constexpr std::string_view kEnds = "\r\n";

inline bool has_end(std::string_view text) { return text.contains('\n') || text.contains('\r'); }

inline bool is_blank(std::string_view line) {
  return std::ranges::all_of(line, [](char byte) { return byte == ' ' || byte == '\t'; });
}

// The part of `text` that is lines with their ends.
inline std::string_view whole(std::string_view text) {
  return text.substr(0, text.find_last_of(kEnds) + 1);
}

// Gives the lines of a text, without their ends. The last need not have one.
class Splitter {
 public:
  explicit Splitter(std::string_view text) : text_(text), lf_(find('\n')), cr_(find('\r')) {}

  bool done() const { return at_ >= text_.size(); }
  // Where the next line starts.
  std::size_t offset() const { return std::min(at_, text_.size()); }

  std::string_view next() {
    if (lf_ < at_) lf_ = find('\n');
    if (cr_ < at_) cr_ = find('\r');
    const std::size_t end = std::min(lf_, cr_);
    const std::string_view line(text_.data() + at_, end - at_);
    at_ = lf_ == cr_ + 1 ? lf_ + 1 : end + 1;
    return line;
  }

 private:
  std::size_t find(char byte) const { return std::min(text_.find(byte, at_), text_.size()); }

  std::string_view text_;
  std::size_t at_ = 0;
  // Each is sought only once it is passed, so a kind that the text lacks costs one search.
  std::size_t lf_;
  std::size_t cr_;
};

// How much of `input`, which is followed by padding, JSON can hold as it is.
inline std::size_t plain_length(std::string_view input) {
  constexpr std::size_t kVector = 16;  // Running into the padding spares a byte-by-byte tail.
  return std::min(find_json_escape({input.data(), input.size() + kVector}), input.size());
}

// `text` is a part of the input.
inline Value text_value(std::string_view text, bool is_plain) {
  return Value::text(text, {.json_plain = is_plain});
}

// As logs write a value that they lack.
inline bool is_dash(std::string_view text) { return text.size() == 1 && text[0] == '-'; }

}  // namespace headrace::lines
