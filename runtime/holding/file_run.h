#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "runtime/files/file_system.h"
#include "runtime/holding/sorted_run.h"
#include "runtime/json.h"

namespace headrace {

// A run in a spill file, which never changes once it is written. The file is a row of blocks, each
// after its length and checksum.
class FileRun final : public SortedRun {
 public:
  class Writer {
   public:
    Writer(FileSystem& files, const std::filesystem::path& folder);

    const std::filesystem::path& path() const { return file_.path; }
    void add(const Entry& entry);
    // `level` tells how many merges its entries have been through.
    std::unique_ptr<FileRun> finish(int level);

   private:
    void end_block();
    void flush();

    FileSystem& files_;
    OpenFile file_;
    std::uint64_t length_ = 0;
    Buffer block_;
    std::optional<BlockWriter> writer_;
    Buffer unwritten_;
  };

  // From what `position` gave. Throws `DamagedState`, here and in `pop`.
  FileRun(const std::filesystem::path& folder, const Json& position);
  ~FileRun() override;

  void pop() override;
  Json position() const;
  // True if it was not synced before.
  bool sync(FileSystem& files);

  const std::filesystem::path& path() const { return file_.path; }
  int level() const { return level_; }

 private:
  void load_block();
  std::string_view read(std::uint64_t offset, std::size_t size);
  [[noreturn]] void fail(std::string_view fault) const;

  OpenFile file_;
  std::uint64_t length_;
  int level_;
  OpenFile unsynced_;

  Buffer block_;
  BlockReader reader_;
  std::uint64_t block_start_ = 0;
  std::uint64_t block_end_;
  std::uint64_t taken_ = 0;  // Of the block's entries, with the one in front.
};

}  // namespace headrace
