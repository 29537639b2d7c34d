#include "stages/origins/directory/file_reader.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>

#include "formats/byte_scan.h"
#include "runtime/log.h"

namespace headrace::directory {
namespace {

constexpr std::size_t kHeadBytes = 16'384;
constexpr std::size_t kBlockBytes = 4096;
// Below this, hashing a file again costs too little to take anything on trust.
constexpr std::uint64_t kAlwaysVerifiedBytes = 4 << 20;

// While one read waits for the disk, every thread does; the kernel's own read-ahead is too short.
void read_ahead(int file, std::uint64_t from, std::uint64_t to) {
  constexpr std::uint64_t kStep = 2 << 20;
  constexpr std::uint64_t kStepsAhead = 16;
  if (from / kStep == to / kStep) return;
  const std::uint64_t first = from < kStep ? 1 : from / kStep + kStepsAhead;
  for (std::uint64_t step = first; step < to / kStep + kStepsAhead; ++step) {
    ::posix_fadvise(file, static_cast<off_t>(step * kStep), kStep, POSIX_FADV_WILLNEED);
  }
}

}  // namespace

FileReader::FileReader(std::string path, const Reader& reader, std::size_t chunk_bytes,
                       Position position, std::optional<Bookmark> bookmark)
    : path_(std::move(path)),
      reader_(reader),
      chunk_bytes_(std::min(chunk_bytes, reader.max_record_bytes())),
      file_(Descriptor::open(path_, O_RDONLY | O_NONBLOCK)),
      status_(current_status()),
      position_(position) {
  if (position_.offset > 0 && !resume(std::move(bookmark))) {
    log(Level::Info, path_, "it no longer starts with what was read, and is read from the top");
    position_ = {};
    digest_ = {};
  }
}

bool FileReader::resume(std::optional<Bookmark> bookmark) {
  if (status_.size < position_.offset) return false;
  if (bookmark && bookmark->identity == status_.identity && status_.size > position_.offset &&
      position_.offset > kAlwaysVerifiedBytes && bookmark->last_block == hash_last_block()) {
    digest_ = std::move(bookmark->digest);
    return digest_.value() == position_.digest;
  }
  constexpr std::uint64_t kStride = 256 << 10;
  Buffer bytes;
  for (std::uint64_t at = 0; at < position_.offset; at += kStride) {
    fetch(at, std::min(kStride, position_.offset - at), bytes);
    digest_.add(bytes.view());
  }
  return digest_.value() == position_.digest;
}

std::uint64_t FileReader::hash_last_block() const {
  const std::size_t size = std::min<std::uint64_t>(position_.offset, kBlockBytes);
  Buffer bytes;
  fetch(position_.offset - size, size, bytes);
  return XXH3_64bits(bytes.view().data(), bytes.size());
}

FileReader::Bookmark FileReader::take_bookmark() {
  const bool is_worth_it = position_.offset > kAlwaysVerifiedBytes;
  return {status_.identity, std::move(digest_), is_worth_it ? hash_last_block() : 0};
}

void FileReader::fetch(std::uint64_t offset, std::size_t size, Buffer& into) const {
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
}

void FileReader::advance(std::string_view bytes) {
  digest_.add(bytes);
  position_.digest = digest_.value();
  read_ahead(file_.get(), position_.offset, position_.offset + bytes.size());
  position_.offset += bytes.size();
  position_.line += count_byte(bytes, decoder_->line_end);
}

bool FileReader::open_decoder(bool quiet) {
  const std::size_t limit = reader_.max_record_bytes();
  Buffer head;
  if (position_.offset > 0) {
    fetch(0, position_.head_bytes, head);
    decoder_ = reader_.open(head.view(), position_.head_ending);
    if (decoder_) return true;
  }
  for (std::size_t size = std::min(kHeadBytes, limit); !decoder_;
       size = std::min(size * 4, limit)) {
    fetch(0, size, head);
    const bool is_all = head.size() < size;
    position_.head_bytes = head.size();
    position_.head_ending = head.size() == limit ? Ending::Full
                            : is_all && quiet    ? Ending::Final
                                                 : Ending::More;
    decoder_ = reader_.open(head.view(), position_.head_ending);
    if (!decoder_ && is_all) return false;
  }
  if (!decoder_->note.empty()) log(Level::Info, path_, decoder_->note);
  return true;
}

bool FileReader::at_end() const {
  if (status_.size == 0) return true;
  return decoder_ && position_.offset >= status_.size &&
         (reported_unfinished_ || decoder_->unfinished(position_.decoder_state).empty());
}

FileReader::Step FileReader::read(Chunk& chunk, bool quiet) {
  if (at_end()) return Step::End;
  if (!decoder_ && !open_decoder(quiet)) return Step::Incomplete;
  Batch& batch = chunk.batch;
  if (position_.offset < decoder_->header_bytes) {
    fetch(position_.offset, decoder_->header_bytes - position_.offset, batch.input);
    advance(batch.input.view());
    batch.input.truncate(0);
  }
  if (at_end()) return Step::End;

  batch.source_name = path_;
  batch.source_offset = position_.offset;
  batch.source_line = position_.line;
  if (position_.offset < status_.size) {
    return position_.after_unterminated_line ? read_rest_of_line(chunk, quiet)
                                             : read_records(chunk, quiet);
  }
  if (!quiet) return Step::Incomplete;
  reported_unfinished_ = true;
  reject_unkept(batch, "INPUT_CUT_SHORT",
                std::string(decoder_->unfinished(position_.decoder_state)));
  return Step::Chunk;
}

FileReader::Step FileReader::read_records(Chunk& chunk, bool quiet) {
  const std::size_t limit = reader_.max_record_bytes();
  Buffer& input = chunk.batch.input;
  Cut cut;
  Ending ending = Ending::More;
  for (std::size_t size = chunk_bytes_; cut.length == 0; size = std::min(size * 4, limit)) {
    fetch(position_.offset, size, input);
    const bool is_all = input.size() < size;
    ending = input.size() == limit ? Ending::Full : Ending::More;
    cut = decoder_->cut(input.view(), position_.decoder_state, ending);
    if (cut.length > 0 || !is_all) continue;
    if (input.size() == 0) return Step::End;  // It has shrunk.
    if (!quiet) {
      input.truncate(0);
      return Step::Incomplete;
    }
    ending = Ending::Final;
    cut = decoder_->cut(input.view(), position_.decoder_state, ending);
  }

  input.truncate(cut.length);
  advance(input.view());
  const char last = input.view().back();
  position_.after_unterminated_line = ending == Ending::Final && last != '\n' && last != '\r';
  chunk.decoder_state = std::exchange(position_.decoder_state, cut.state);
  if (cut.kind == Cut::Records) {
    chunk.decoder = decoder_;
    return Step::Chunk;
  }
  input.truncate(0);
  if (cut.kind == Cut::Oversized) {
    reject_unkept(chunk.batch, "RECORD_TOO_LONG",
                  fmt::format("the record is longer than {} bytes (`max_record_bytes`)", limit));
  }
  return Step::Chunk;
}

// A last line without an end was taken for whole, and now the file has grown.
FileReader::Step FileReader::read_rest_of_line(Chunk& chunk, bool quiet) {
  Buffer& input = chunk.batch.input;
  fetch(position_.offset, reader_.max_record_bytes(), input);
  const std::size_t end = input.view().find_first_of("\r\n");
  const bool is_all = input.size() < reader_.max_record_bytes();
  const std::string_view rest = input.view().substr(0, end);
  input.truncate(0);
  if (end == std::string_view::npos && is_all && (!quiet || rest.empty())) {
    return rest.empty() ? Step::End : Step::Incomplete;
  }
  advance(rest);
  position_.after_unterminated_line = end == std::string_view::npos;
  if (rest.empty()) return read_records(chunk, quiet);
  reject_unkept(chunk.batch, "LINE_GREW",
                "this line had no end when it was read, and has grown since; the record that was "
                "made from it may be incomplete");
  return Step::Chunk;
}

void FileReader::reject_unkept(Batch& batch, std::string_view code, std::string message) {
  position_.has_unkept_errors = true;
  batch.add_unreadable(batch.input.view(), code, std::move(message));
}

}  // namespace headrace::directory
