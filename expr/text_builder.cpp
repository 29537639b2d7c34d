#include "expr/text_builder.h"

#include <fmt/format.h>
#include <unicode/utf8.h>

#include <algorithm>

namespace headrace::expr {

bool fits_result(Evaluation& evaluation, std::size_t bytes) {
  if (bytes <= kMaxResultBytes) return true;
  evaluation.fail(
      fmt::format("the result would be longer than the limit of {} MiB", kMaxResultBytes >> 20));
  return false;
}

void TextBuilder::append_character(char32_t character) {
  if (character > 0x10FFFF || U_IS_SURROGATE(character)) character = U'\uFFFD';
  char bytes[U8_MAX_LENGTH];
  std::size_t size = 0;
  U8_APPEND_UNSAFE(bytes, size, character);
  append(bytes, size);
}

bool TextBuilder::grow(std::size_t more) {
  if (evaluation_.failed() || !fits_result(evaluation_, size_ + more)) return false;
  capacity_ = std::clamp(capacity_ * 2, size_ + more, kMaxResultBytes);
  char* larger = evaluation_.batch.memory.arena.allocate<char>(capacity_);
  std::copy_n(data_, size_, larger);
  data_ = larger;
  return true;
}

}  // namespace headrace::expr
