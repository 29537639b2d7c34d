#include "stages/origins/source/file_reader.h"

#include <algorithm>

#include "record/text.h"

namespace headrace::source {
namespace {

constexpr std::size_t kLastBytes = 4096;
// Below this, hashing a file again costs too little to take anything on trust.
constexpr std::uint64_t kAlwaysVerifiedBytes = 4 << 20;
constexpr std::size_t kMostParked = 256;

}  // namespace

FileReader::FileReader(std::string path, const Reader& reader, std::size_t chunk_bytes)
    : reader_(reader), chunk_bytes_(chunk_bytes), file_(std::move(path)) {
  file_.open();
  file_.fetch(0, kSignatureBytes, scratch_);
  compression_ = compression_of(scratch_.view());
  start_at_top();
}

void FileReader::start_at_top() {
  ByteSource* bytes = &file_;
  if (compression_ != Compression::None) {
    decompressed_ = std::make_unique<DecompressedBytes>(compression_, file_);
    bytes = decompressed_.get();
  }
  source_ = std::make_unique<SourceReader>(path(), *bytes, reader_, chunk_bytes_);
}

bool FileReader::resume(const Position& position) {
  if (position.offset == 0) return true;
  if (!is_compressed() && status().size < position.offset) return false;
  if (!source_->resume(position)) {
    start_at_top();
    return false;
  }
  return true;
}

std::uint64_t FileReader::file_offset() const {
  return is_compressed() ? decompressed_->packed_offset() : position().offset;
}

std::uint64_t FileReader::hash_before(std::uint64_t offset) {
  const std::size_t size = std::min<std::uint64_t>(offset, kLastBytes);
  file_.fetch(offset - size, size, scratch_);
  return XXH3_64bits(scratch_.view().data(), scratch_.size());
}

Step FileReader::read(Chunk& chunk, Rest rest) {
  if (at_end() || (last_bytes_ && *last_bytes_ != hash_before(file_offset()))) return Step::End;
  const Step step = source_->read(chunk, rest);
  last_bytes_.reset();
  if (!at_end() || position().offset > kAlwaysVerifiedBytes)
    last_bytes_ = hash_before(file_offset());
  return step;
}

void ParkedFiles::park(std::unique_ptr<FileReader> reader) {
  if (reader->position().offset <= kAlwaysVerifiedBytes || reader->position().has_unkept_errors)
    return;
  // A decompressor holds megabytes, and most compressed files never grow once they are whole.
  if (reader->is_compressed() && reader->at_end()) return;
  if (readers_.size() >= kMostParked) readers_.clear();
  reader->file_.close();
  readers_[reader->path()] = std::move(reader);
}

std::unique_ptr<FileReader> ParkedFiles::take(const std::string& path, const Position& position) {
  auto entry = readers_.extract(path);
  if (!entry) return nullptr;
  FileReader& reader = *entry.mapped();
  const Identity identity = reader.status().identity;
  reader.file_.open();
  const bool goes_on = reader.status().identity == identity &&
                       reader.position().digest == position.digest &&
                       reader.status().size > reader.file_offset() &&
                       reader.last_bytes_ == reader.hash_before(reader.file_offset());
  return goes_on ? std::move(entry.mapped()) : nullptr;
}

void describe_file(const FileReader& file, const std::string& base_folder, Batch& batch) {
  const std::filesystem::path path = file.path();
  const auto add = [&](std::string_view name, const std::string& value) {
    batch.attributes =
        with_attribute(batch.attributes, name, text::make_valid(value), batch.memory.arena);
  };
  add("file", path);
  add("filename", path.filename());
  add("baseDir", base_folder);
  add("mtime", std::to_string(file.status().modified / 1'000'000));
}

}  // namespace headrace::source
