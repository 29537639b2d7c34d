#include "stages/origins/tail/copies.h"

#include "stages/origins/source/byte_source.h"
#include "stages/origins/tail/rotated_names.h"

namespace headrace::source {
namespace {

// A file's bytes, decompressed.
class Content {
 public:
  explicit Content(const FoundFile& found) : file_(found.path) {
    file_.open();
    if (file_.status().identity != found.status.identity) throw_moved(found.path);
    file_.fetch(0, kSignatureBytes, block_);
    if (const Compression compression = compression_of(block_.view());
        compression != Compression::None)
      decompressed_.emplace(compression, file_);
  }

  bool is_compressed() const { return decompressed_.has_value(); }
  std::uint64_t first_data() { return bytes().first_data(); }
  std::string_view at(std::uint64_t offset, std::size_t size) {
    bytes().fetch(offset, size, block_);
    return block_.view();
  }

 private:
  ByteSource& bytes() { return decompressed_ ? static_cast<ByteSource&>(*decompressed_) : file_; }

  FileBytes file_;
  std::optional<DecompressedBytes> decompressed_;
  Buffer block_;
};

enum class Overlap : std::uint8_t { None, Start, Whole };

// How much of `whole` it is that `part` repeats, if it holds nothing else.
Overlap overlap_of(const FoundFile& part, const FoundFile& whole) {
  constexpr std::size_t kBlockBytes = 32 << 10;
  Content ours(part);
  Content theirs(whole);
  for (std::uint64_t at = std::min(ours.first_data(), theirs.first_data()); true;
       at += kBlockBytes) {
    const std::string_view our = ours.at(at, kBlockBytes);
    const std::string_view their = theirs.at(at, kBlockBytes);
    if (!their.starts_with(our)) return Overlap::None;
    if (our.size() < kBlockBytes) return our == their ? Overlap::Whole : Overlap::Start;
  }
}

// Two generations can start alike, or be the same throughout, so their times must fit too.
bool is_backup_of(const FoundFile& file, const FoundFile& original, const Family& family) {
  const FileStatus& ours = file.status;
  const FileStatus& theirs = original.status;
  // A copy or an archive is born long after what it holds was begun.
  std::int64_t begun = theirs.identity.born;
  if (family.live) begun = std::min(begun, family.live->status.identity.born);
  if (has_compressed_name(original.path) && !has_compressed_name(file.path)) begun = 0;
  // `cp` writes over an earlier copy in place, so a copy's birth says nothing.
  const std::int64_t made =
      looks_copied(ours) ? ours.modified : std::min(ours.identity.born, ours.modified);
  if ((made < begun && !has_backup_name(file.path)) || !why_unreadable(original).empty())
    return false;

  const Overlap overlap = overlap_of(file, original);
  if (overlap == Overlap::None) return false;
  // A live file that has changed and not grown was written anew.
  if (family.is_live(theirs.identity))
    return overlap == Overlap::Start || theirs.modified <= ours.modified;
  if (overlap == Overlap::Start) return ours.modified <= theirs.modified;
  if (has_backup_name(file.path) != has_backup_name(original.path))
    return has_backup_name(file.path);
  return !has_compressed_name(file.path) && looks_copied(ours) && !looks_copied(theirs);
}

}  // namespace

// A generation that was renamed has changed since its last write, and was born before it.
bool looks_copied(const FileStatus& file) {
  return file.changed == file.modified || file.identity.born > file.modified;
}

std::string why_unreadable(const FoundFile& file) {
  try {
    const bool is_foreign = !Content(file).is_compressed() && has_compressed_name(file.path) &&
                            file.status.size >= kSignatureBytes;
    return is_foreign ? "it is compressed, but not with gzip or zstd" : "";
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::permission_denied) throw;
    return "there is no permission to read it";
  }
}

bool is_backup(const FoundFile& file, const Family& family, const Identity& present) {
  if (family.live && is_backup_of(file, *family.live, family)) return true;
  return std::ranges::any_of(family.others, [&](const Relative& other) {
    // Only these are read, so nothing else can stand in for `file`.
    const bool is_read = other.kind == Relative::Kind::Rotated || other.status.identity == present;
    return is_read && other.status.identity != file.status.identity &&
           is_backup_of(file, other, family);
  });
}

}  // namespace headrace::source
