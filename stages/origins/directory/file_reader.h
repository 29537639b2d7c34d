#pragma once

#include <optional>

#include "runtime/stage/stage.h"
#include "stages/origins/directory/digest.h"
#include "stages/origins/directory/ledger.h"

namespace headrace::directory {

// Reads one file in chunks, from where an earlier reader left it.
class FileReader {
 public:
  // What lets the next reader of a growing file go on without hashing all of it again.
  struct Bookmark {
    Identity identity;
    Digest digest;
    std::uint64_t last_block = 0;  // The hash of the bytes just before the position.
  };

  enum class Step : std::uint8_t {
    Chunk,
    Incomplete,  // What is left may be half written. Ask again once it has grown, or is quiet.
    End,
  };

  // Starts from the top if the file no longer begins with what `position` covers.
  // Throws `std::system_error`.
  FileReader(std::string path, const Reader& reader, std::size_t chunk_bytes, Position position,
             std::optional<Bookmark> bookmark);

  // With `quiet`, the file's end is final. Throws `FormatError` if the file cannot be read at all.
  Step read(Chunk& chunk, bool quiet);
  // Whether all that it held when it was opened is read, so that `read` would give `End`.
  bool at_end() const;

  const std::string& path() const { return path_; }
  const FileStatus& status() const { return status_; }  // When it was opened.
  FileStatus current_status() const { return status_of(file_.get(), path_); }
  const Position& position() const { return position_; }
  Bookmark take_bookmark();

 private:
  bool resume(std::optional<Bookmark> bookmark);
  bool open_decoder(bool quiet);
  Step read_records(Chunk& chunk, bool quiet);
  Step read_rest_of_line(Chunk& chunk, bool quiet);
  void fetch(std::uint64_t offset, std::size_t size, Buffer& into) const;
  std::uint64_t hash_last_block() const;
  void advance(std::string_view bytes);
  void reject_unkept(Batch& batch, std::string_view code, std::string message);

  std::string path_;
  const Reader& reader_;
  std::size_t chunk_bytes_;
  Descriptor file_;
  FileStatus status_;
  Position position_;
  Digest digest_;
  std::shared_ptr<const Decoder> decoder_;
  bool reported_unfinished_ = false;
};

}  // namespace headrace::directory
