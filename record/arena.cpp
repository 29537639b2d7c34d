#include "record/arena.h"

#include <algorithm>

namespace headrace {
namespace {

constexpr std::size_t kFirstBlock = 1024;
constexpr std::size_t kLargestBlock = std::size_t{256} << 10;
constexpr std::size_t kKeptBytes = std::size_t{4} << 20;

}  // namespace

void Arena::next_block(std::size_t bytes) {
  if (blocks_used_ == blocks_.size() || blocks_[blocks_used_].size < bytes) {
    const std::size_t size = std::max(bytes, std::clamp(bytes_held_, kFirstBlock, kLargestBlock));
    blocks_.insert(blocks_.begin() + static_cast<std::ptrdiff_t>(blocks_used_),
                   {std::make_unique_for_overwrite<char[]>(size + kPadding), size});
    bytes_held_ += size;
  }
  const Block& block = blocks_[blocks_used_++];
  next_ = block.data.get();
  end_ = next_ + block.size;
}

std::size_t Arena::bytes_used() const {
  std::size_t bytes = 0;
  for (std::size_t index = 0; index < blocks_used_; ++index) bytes += blocks_[index].size;
  return bytes - static_cast<std::size_t>(end_ - next_);
}

void Arena::reset() {
  while (bytes_held_ > kKeptBytes) {
    bytes_held_ -= blocks_.back().size;
    blocks_.pop_back();
  }
  blocks_used_ = 0;
  next_ = end_ = nullptr;
}

}  // namespace headrace
