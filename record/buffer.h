#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

namespace headrace {

// Growable bytes, followed by slack so that vector code may run past the end.
class Buffer {
 public:
  static constexpr std::size_t kPadding = 128;

  Buffer() = default;
  explicit Buffer(std::string_view bytes) { append(bytes); }

  // Returns the end, with room for `bytes` more. Follow with `advance_to`.
  char* reserve(std::size_t bytes) {
    if (bytes >= capacity_ - size_) [[unlikely]] {
      grow(bytes);
    }
    return data_.get() + size_;
  }
  void advance_to(const char* end) { size_ = static_cast<std::size_t>(end - data_.get()); }

  void append(std::string_view bytes) {
    char* end = reserve(bytes.size());
    size_ += bytes.copy(end, bytes.size());
  }
  void append(char byte) {
    *reserve(1) = byte;
    ++size_;
  }

  void truncate(std::size_t size) { size_ = size; }
  // Empties the buffer, and gives back the memory that an unusually large record took.
  void clear();

  std::size_t size() const { return size_; }
  std::string_view view() const { return {data_.get(), size_}; }

 private:
  void grow(std::size_t bytes);

  std::unique_ptr<char[]> data_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace headrace
