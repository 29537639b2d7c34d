#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "formats/bytes/compression.h"
#include "record/buffer.h"
#include "runtime/files/descriptor.h"
#include "stages/origins/source/file_status.h"

namespace headrace::source {

// Bytes that may still be growing.
class ByteSource {
 public:
  virtual ~ByteSource() = default;

  // Replaces the content of `into`. It gives less than `size` only if that is all there is so far.
  virtual void fetch(std::uint64_t offset, std::size_t size, Buffer& into) = 0;
  // How many there are, if that is known and they end properly.
  virtual std::optional<std::uint64_t> size() const = 0;
  // After a short `fetch`: why they do not end properly there, or nothing.
  virtual std::string fault() const { return {}; }
  // All before this offset are known to be NUL.
  virtual std::uint64_t first_data() const { return 0; }
};

// An open file. Its size is that when it was opened, but it may give more.
class FileBytes final : public ByteSource {
 public:
  explicit FileBytes(std::string path) : path_(std::move(path)) {}

  // Also to go on after `close`. Throws `std::system_error`.
  void open();
  void close() { file_ = {}; }
  const std::string& path() const { return path_; }
  const FileStatus& status() const { return status_; }  // When it was opened.
  FileStatus current_status() const { return status_of(file_.get(), path_); }
  std::uint64_t first_data() const override;

  void fetch(std::uint64_t offset, std::size_t size, Buffer& into) override;
  std::optional<std::uint64_t> size() const override { return status_.size; }

 private:
  Descriptor file_;
  std::string path_;
  FileStatus status_;
  std::uint64_t read_to_ = 0;
};

// Bytes that come only once. It forgets those before the offset that was last fetched.
class StreamedBytes : public ByteSource {
 public:
  void fetch(std::uint64_t offset, std::size_t size, Buffer& into) final;
  std::optional<std::uint64_t> size() const final;

 protected:
  // Returns how many it gave, which is less than `room` only if there are no more for now.
  virtual std::size_t produce(std::span<char> room) = 0;
  virtual bool has_ended() const = 0;

 private:
  Buffer window_;
  std::uint64_t start_ = 0;  // Of the window.
};

class DecompressedBytes final : public StreamedBytes {
 public:
  DecompressedBytes(Compression compression, ByteSource& packed)
      : compression_(compression),
        decompressor_(Decompressor::make(compression)),
        packed_(packed) {}

  // How many of them are used.
  std::uint64_t packed_offset() const { return fetched_ - unused_.size(); }
  std::string fault() const override;
  bool is_damaged() const { return !decompressor_->damage().empty(); }

 private:
  std::size_t produce(std::span<char> room) override;
  bool has_ended() const override;

  Compression compression_;
  std::unique_ptr<Decompressor> decompressor_;
  ByteSource& packed_;
  Buffer block_;
  std::string_view unused_;
  std::uint64_t fetched_ = 0;
  bool is_dry_ = false;
};

}  // namespace headrace::source
