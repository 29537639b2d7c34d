#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <string_view>
#include <vector>

namespace headrace {

// Bump allocation for data that dies together. Destructors never run.
class Arena {
 public:
  // So many bytes after any allocation can be read, for copies that go in whole blocks.
  static constexpr std::size_t kPadding = 32;

  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  template <typename T>
  T* allocate(std::size_t count = 1) {
    static_assert(alignof(T) <= kAlignment);
    const std::size_t bytes = (count * sizeof(T) + kAlignment - 1) & ~(kAlignment - 1);
    if (bytes >= static_cast<std::size_t>(end_ - next_)) [[unlikely]] {
      next_block(bytes);
    }
    char* result = next_;
    next_ += bytes;
    return reinterpret_cast<T*>(result);
  }

  std::string_view copy(std::string_view text) {
    char* data = allocate<char>(text.size());
    text.copy(data, text.size());
    return {data, text.size()};
  }

  // Forgets every allocation, and keeps a few megabytes for reuse.
  void reset();
  std::size_t bytes_used() const;
  std::size_t bytes_held() const { return bytes_held_; }

 private:
  static constexpr std::size_t kAlignment = 8;

  struct Block {
    std::unique_ptr<char[]> data;
    std::size_t size;
  };

  void next_block(std::size_t bytes);

  char* next_ = nullptr;
  char* end_ = nullptr;
  std::vector<Block> blocks_;
  std::size_t blocks_used_ = 0;
  std::size_t bytes_held_ = 0;
};

}  // namespace headrace
