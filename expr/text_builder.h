#pragma once

#include <cstddef>
#include <string_view>

#include "expr/expression.h"

namespace headrace::expr {

// False, and a failed evaluation, past `kMaxResultBytes`.
bool fits_result(Evaluation& evaluation, std::size_t bytes);

// Assembles a text in the batch's arena. Past `kMaxResultBytes`, it fails the evaluation.
class TextBuilder {
 public:
  explicit TextBuilder(Evaluation& evaluation, std::size_t expected_size = 48)
      : evaluation_(evaluation),
        capacity_(expected_size < kMaxResultBytes ? expected_size : kMaxResultBytes),
        data_(evaluation.batch.memory.arena.allocate<char>(capacity_)) {}

  void append(std::string_view piece) {
    if (piece.size() > capacity_ - size_ && !grow(piece.size())) return;
    size_ += piece.copy(data_ + size_, piece.size());
  }
  void append(char byte) { append({&byte, 1}); }
  // The form that ICU's sinks call.
  void append(const char* bytes, std::size_t size) { append({bytes, size}); }
  // A surrogate, or a number past Unicode's last, becomes U+FFFD.
  void append_character(char32_t character);

  std::string_view text() const { return {data_, size_}; }

 private:
  bool grow(std::size_t more);

  Evaluation& evaluation_;
  std::size_t capacity_;
  char* data_;
  std::size_t size_ = 0;
};

}  // namespace headrace::expr
