#include "stages/origins/source/byte_source.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace headrace::source {
namespace {

constexpr std::size_t kPackedBlockBytes = 128 << 10;

// While one read waits for the disk, every thread does; the kernel's own read-ahead is too short.
void read_ahead(int file, std::uint64_t from, std::uint64_t to) {
  constexpr std::uint64_t kStep = 2 << 20;
  constexpr std::uint64_t kStepsAhead = 16;
  if (from / kStep >= to / kStep) return;
  const std::uint64_t first = from < kStep ? 0 : from / kStep + kStepsAhead;
  for (std::uint64_t step = std::max(first, to / kStep); step < to / kStep + kStepsAhead; ++step) {
    ::posix_fadvise(file, static_cast<off_t>(step * kStep), kStep, POSIX_FADV_WILLNEED);
  }
}

}  // namespace

void FileBytes::open() {
  file_ = Descriptor::open(path_, O_RDONLY | O_NONBLOCK);
  status_ = current_status();
}

std::uint64_t FileBytes::first_data() const {
  return std::max<off_t>(::lseek(file_.get(), 0, SEEK_DATA), 0);
}

void FileBytes::fetch(std::uint64_t offset, std::size_t size, Buffer& into) {
  into.truncate(0);
  char* const start = into.reserve(size);
  std::size_t filled = 0;
  while (filled < size) {
    const ssize_t got =
        ::pread(file_.get(), start + filled, size - filled, static_cast<off_t>(offset + filled));
    if (got < 0) throw_errno("read", path_);
    if (got == 0) break;
    filled += got;
  }
  into.advance_to(start + filled);
  if (offset + filled < status_.size) read_ahead(file_.get(), read_to_, offset + filled);
  read_to_ = std::max(read_to_, offset + filled);
}

void StreamedBytes::fetch(std::uint64_t offset, std::size_t size, Buffer& into) {
  if (offset < start_) throw std::logic_error("a stream cannot go back");
  for (bool has_more = true; true;) {
    const std::size_t passed = std::min<std::uint64_t>(offset - start_, window_.size());
    const std::string_view kept = window_.view().substr(passed);
    window_.truncate(0);
    if (!kept.empty()) {
      char* const front = window_.reserve(0);
      std::memmove(front, kept.data(), kept.size());
      window_.advance_to(front + kept.size());
    }
    start_ += passed;
    // One more than asked for, so that the end is known with the last of them.
    if (!has_more || (start_ == offset && window_.size() > size)) break;
    const std::size_t wanted = size + 1 - window_.size();
    char* const room = window_.reserve(wanted);
    const std::size_t got = produce({room, wanted});
    window_.advance_to(room + got);
    has_more = got == wanted;
  }
  into.truncate(0);
  into.append(window_.view().substr(0, size));
}

std::optional<std::uint64_t> StreamedBytes::size() const {
  return has_ended() ? std::optional(start_ + window_.size()) : std::nullopt;
}

std::size_t DecompressedBytes::produce(std::span<char> room) {
  std::span<char> left = room;
  while (true) {
    decompressor_->run(unused_, left);
    if (left.empty() || !decompressor_->damage().empty()) break;
    packed_.fetch(fetched_, kPackedBlockBytes, block_);
    unused_ = block_.view();
    fetched_ += unused_.size();
    is_dry_ = unused_.empty();
    if (is_dry_) break;
  }
  return room.size() - left.size();
}

bool DecompressedBytes::has_ended() const {
  return is_dry_ && packed_.size().value_or(fetched_ + 1) <= fetched_ &&
         decompressor_->is_between_members();
}

std::string DecompressedBytes::fault() const {
  if (decompressor_->is_between_members()) return {};
  const std::string_view damage = decompressor_->damage();
  if (damage.empty())
    return fmt::format("the {} data is cut short at byte {}", name_of(compression_),
                       packed_offset());
  return fmt::format("the {} data is damaged at or before byte {}: {}", name_of(compression_),
                     packed_offset(), damage);
}

}  // namespace headrace::source
