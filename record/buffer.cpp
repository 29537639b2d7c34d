#include "record/buffer.h"

#include <algorithm>

namespace headrace {

void Buffer::grow(std::size_t bytes) {
  capacity_ = std::max(size_ + bytes + 1, capacity_ * 2);
  auto larger = std::make_unique_for_overwrite<char[]>(capacity_ + kPadding);
  view().copy(larger.get(), size_);
  data_ = std::move(larger);
}

void Buffer::clear() {
  constexpr std::size_t kKeptBytes = std::size_t{2} << 20;
  if (capacity_ > kKeptBytes) {
    data_.reset();
    capacity_ = 0;
  }
  size_ = 0;
}

}  // namespace headrace
