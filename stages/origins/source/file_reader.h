#pragma once

#include <map>
#include <memory>

#include "stages/origins/source/source_reader.h"

namespace headrace::source {

// Reads one file in chunks, compressed or not.
class FileReader {
 public:
  // From the top. Throws `std::system_error`, as do the others.
  FileReader(std::string path, const Reader& reader, std::size_t chunk_bytes);
  FileReader(const FileReader&) = delete;
  FileReader& operator=(const FileReader&) = delete;

  // Before any `read`. If the file does not begin with what `position` covers, it stays at the top.
  bool resume(const Position& position);
  // Gives `End` if the file was truncated under it. Throws `FormatError` if it cannot be read.
  Step read(Chunk& chunk, Rest rest);
  // Whether all that it held when it was opened is read, so that `read` would give `End`.
  bool at_end() const { return source_->at_end(); }

  const std::string& path() const { return file_.path(); }
  const FileStatus& status() const { return file_.status(); }  // When it was opened.
  FileStatus current_status() const { return file_.current_status(); }
  const Position& position() const { return source_->position(); }
  bool is_compressed() const { return decompressed_ != nullptr; }
  // How far it is into the file itself.
  std::uint64_t file_offset() const;

 private:
  friend class ParkedFiles;

  void start_at_top();
  std::uint64_t hash_before(std::uint64_t offset);

  const Reader& reader_;
  std::size_t chunk_bytes_;
  FileBytes file_;
  Compression compression_;
  std::unique_ptr<DecompressedBytes> decompressed_;
  std::unique_ptr<SourceReader> source_;
  // Of the last bytes read. It shows a file that was truncated, and has grown again.
  std::optional<std::uint64_t> last_bytes_;
  Buffer scratch_;
};

// The closed readers of large files that may grow, so that all of one need not be hashed again.
class ParkedFiles {
 public:
  void park(std::unique_ptr<FileReader> reader);
  // Null unless it is the same file, has grown, and still has the last bytes that were read.
  std::unique_ptr<FileReader> take(const std::string& path, const Position& position);

 private:
  std::map<std::string, std::unique_ptr<FileReader>> readers_;
};

// The attributes of a file's records.
void describe_file(const FileReader& file, const std::string& base_folder, Batch& batch);

}  // namespace headrace::source
