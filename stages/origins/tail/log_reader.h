#pragma once

#include <chrono>
#include <deque>
#include <map>

#include "stages/origins/tail/families.h"
#include "stages/origins/tail/lineage.h"

namespace headrace::source {

// A program goes on writing to its renamed log until it is told to open the new one.
constexpr std::chrono::milliseconds kSettleTime{1000};

// What is known of one live name.
struct Log {
  Lineage lineage;
  bool is_new = false;  // The name has only just been found.
  bool is_idle = false;
  // As they were when there was nothing more to read.
  std::optional<FileStatus> live;
  std::vector<FoundFile> rotated;

  struct Wait {
    FileStatus status;
    std::chrono::steady_clock::time_point since;
  };
  std::map<Identity, Wait> waits;  // For its files to be quiet.
  bool has_waited = false;         // A finite run waits once for each generation.
  bool may_be_taken = false;       // Its generation is new to it, but perhaps not to another.
  bool has_failed = false;
};

// Reads what is new in a log's files, one log at a time, and reports what cannot be read.
class LogReader {
 public:
  struct Options {
    const Reader& reader;
    std::size_t chunk_bytes;
    std::string base_folder;
    // How long a last record is held: in the live file, and in one that has been rotated.
    std::chrono::milliseconds live_quiet;
    std::chrono::milliseconds rotated_quiet;
  };
  LogReader(Options options, Families& families, OriginProgress& progress)
      : options_(std::move(options)), families_(families), progress_(progress) {}

  // All of it is read, since only the format knows where its last record ends.
  void skip_to_end(Lineage& lineage);

  void begin(const std::string& path, Log& log);
  // Until `is_done`. True if that filled `chunk`.
  bool step(Chunk& chunk, StateWriter& state);
  bool is_done() const { return !must_open_ && files_.empty(); }

  // When to begin on the log again, even if nothing changes.
  struct Return {
    bool at_once = false;
    std::vector<std::chrono::nanoseconds> after;
  };
  const Return& comes_back() const { return return_; }

 private:
  std::unique_ptr<FileReader> open_at(const FoundFile& found, const Position& position);
  Family look(Families::Reach reach);
  bool open_files(Chunk& chunk);
  void open_past();
  bool pass_lost_generation(Chunk& chunk);
  bool read_file(Chunk& chunk);
  bool was_truncated(const FileReader& file);
  std::chrono::nanoseconds until_quiet(const FileReader& file, std::chrono::milliseconds period);
  void turn();
  bool give_up_file(const std::string& why, Chunk& chunk);
  bool report_gap(std::uint64_t unread_bytes, Chunk& chunk);
  bool report_unreadable(const std::string& path, const std::string& why, Chunk& chunk);

  Options options_;
  Families& families_;
  OriginProgress& progress_;
  ParkedFiles parked_;
  Lineage::Open open_ = [this](const FoundFile& file, const Position& at) {
    return open_at(file, at);
  };

  std::string path_;
  Log* log_ = nullptr;
  bool must_open_ = false;
  bool is_first_read_ = false;  // Of the present generation.
  Family family_;
  std::deque<std::unique_ptr<FileReader>> files_;  // Past ones that have grown, then the present.
  std::optional<FoundFile> successor_;             // Of the present one, if that is no longer live.
  Return return_;
};

}  // namespace headrace::source
