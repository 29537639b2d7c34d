#pragma once

#include <absl/container/flat_hash_map.h>

#include <chrono>
#include <list>
#include <optional>

#include "formats/bytes/compression.h"
#include "runtime/output/output_files.h"
#include "stages/destinations/local_fs/encoded_rows.h"
#include "stages/destinations/local_fs/partitioner.h"

namespace headrace::local_fs {

struct RollingOptions {
  std::filesystem::path root;
  std::string prefix;
  std::string file_name;  // If there is to be just one file in each folder.
  bool staged = false;    // The files appear together, when they are swapped in.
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

  // Rejects a record only if there is a `file_name`, and its header lacks one of the fields.
  void write(const FolderRows& rows, Partitioner& partitioner, Work& work);
  // Ends every file. With `root_needs_file`, there is one in the root even if no record came.
  void finish_all(bool root_needs_file);
  // Deletes the files that are staged.
  void discard();
  OutputFiles& files() { return files_; }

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
    std::string held;         // Not yet compressed or written.
    std::string source;       // Of the last record.
    Clock::time_point opened;
    Clock::time_point written;
  };

  Current& current_in(const std::string& folder);
  std::size_t copy_rows(Current& current, const FolderRows& rows, std::size_t row, std::size_t end);
  std::span<const std::string_view> write_by_name(Current& current, const Value& root,
                                                  const std::string& source);
  void start_file(Current& current, SharedColumns columns);
  void finish_file(Current& current);
  void flush(Current& current);
  void append(Current& current, std::string_view bytes);
  void write_held(Current& current);
  void write_out(Current& current, std::string_view bytes);
  bool is_full(const Current& current) const;

  RollingOptions options_;
  OutputFiles files_;
  std::list<Current> currents_;  // The one written to last comes first.
  absl::flat_hash_map<std::string, std::list<Current>::iterator> by_folder_;
  SharedColumns latest_columns_;
  std::size_t held_bytes_ = 0;
  Buffer compressed_;

  // For the folder being written.
  Buffer pending_;
  absl::flat_hash_map<const Shape*, Placement> placements_;
};

}  // namespace headrace::local_fs
