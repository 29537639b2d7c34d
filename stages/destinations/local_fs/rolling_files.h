#pragma once

#include <chrono>
#include <list>
#include <optional>
#include <unordered_map>

#include "formats/bytes/compression.h"
#include "runtime/files/output_files.h"
#include "stages/destinations/local_fs/encoded_rows.h"

namespace headrace::local_fs {

struct RollingOptions {
  std::filesystem::path root;
  std::string prefix;
  std::shared_ptr<const Writer> writer;
  Compression compression = Compression::None;
  // Zero for no limit.
  std::uint64_t max_bytes = 0;
  std::uint64_t max_records = 0;
  std::chrono::milliseconds max_age{};
  std::chrono::milliseconds max_idle{};
  std::size_t max_open_files = 1;
};

// Keeps one file in progress in each folder, and decides when it ends and the next begins.
class RollingFiles {
 public:
  // Beyond this many folders, the file that was written to longest ago is finished.
  static constexpr std::size_t kMostInProgress = 10'000;

  RollingFiles(RollingOptions options, const Opening& opening);

  void write(const FolderRows& rows, const std::string& source);
  void sync(StateWriter& state, bool finishing);
  std::vector<Event> take_events() { return files_.take_events(); }
  void publish() { files_.publish(); }
  std::uint64_t unpublished_checkpoints() const { return files_.unpublished_checkpoints(); }

  const SharedColumns& latest_columns() const { return latest_columns_; }

 private:
  using Clock = std::chrono::steady_clock;

  struct Current {
    std::string folder;
    OutputFiles::File* file = nullptr;  // Null between two files.
    SharedColumns columns;
    std::uint64_t records = 0;
    std::uint64_t bytes = 0;  // Before compression.
    std::string uncompressed;
    std::string source;  // Of the last record.
    Clock::time_point opened;
    Clock::time_point written;
  };

  Current& current_in(const std::string& folder);
  std::size_t copy_rows(Current& current, const FolderRows& rows, std::size_t row, std::size_t end);
  void write_by_name(Current& current, const Value& root, const std::string& source);
  void start_file(Current& current, SharedColumns columns);
  void finish_file(Current& current);
  void flush(Current& current);
  void append(Current& current, std::string_view bytes);
  void write_member(Current& current);
  bool is_full(const Current& current) const;

  RollingOptions options_;
  OutputFiles files_;
  std::list<Current> currents_;  // The one written to last comes first.
  std::unordered_map<std::string, std::list<Current>::iterator> by_folder_;
  SharedColumns latest_columns_;
  std::size_t uncompressed_bytes_ = 0;
  Buffer compressed_;

  // For the folder being written.
  Buffer pending_;
  absl::flat_hash_map<const Shape*, Placement> placements_;
};

}  // namespace headrace::local_fs
