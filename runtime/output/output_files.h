#pragma once

#include <cstdint>
#include <filesystem>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include "runtime/files/file_stamp.h"
#include "runtime/json.h"
#include "runtime/stage/stage.h"

namespace headrace {

// Files that appear exactly once, whatever crashes when.
//
// A file grows under a hidden name in the root folder. A checkpoint records the length of each,
// and which are finished; only after that commit does a finished file get its real name. Recovery
// therefore cuts each recorded file back to its length, and deletes this writer's other hidden
// files.
//
// Files may instead be staged, to appear together. No checkpoint records those until `swap_in`, so
// recovery deletes them. The one that follows also records which files they replace.
class OutputFiles {
 public:
  struct File {
    std::filesystem::path hidden;
    std::filesystem::path target;
    std::uint64_t length = 0;
    bool finished = false;
    bool recovered = false;  // From an earlier run, which may have renamed it.
    bool staged = false;
    bool overwrites = false;  // It takes the place of a file with its name.

    std::uint64_t syncs_before = 0;  // How many there had been when it was made.
    bool announced = false;          // As finished, in an event or a checkpoint.
    bool unsynced = false;
    OpenFile open;  // Closed while too many others are open.
    std::list<File*>::iterator recent;
  };

  // A name that `create` gave, in this run or any other.
  struct Name {
    std::string_view prefix;
    std::string_view writer_id;
  };
  static std::optional<Name> parse_name(std::string_view without_suffix);

  // With no `root`, it only finishes what earlier runs left.
  void open(const Opening& opening, std::filesystem::path root, std::size_t max_open_files,
            bool staging = false);

  // Valid until it is finished. The name is `prefix`, the writer's id, a number and `suffix`.
  File& create(const std::filesystem::path& folder, std::string_view prefix,
               std::string_view suffix);
  // For a file that replaces any other at `target`.
  File& create_as(std::filesystem::path target);
  void append(File& file, std::string_view bytes);
  static void finish(File& file) { file.finished = true; }

  bool is_staging() const { return staging_; }
  std::vector<std::filesystem::path> staged_targets() const;
  // Whether an earlier run with this state wrote under that id.
  bool wrote_earlier(std::string_view writer_id) const;
  // Ends staging. The next checkpoint publishes the staged files, and deletes `replaced`.
  void swap_in(const std::vector<std::filesystem::path>& replaced);
  void discard_staged();

  void sync(StateWriter& state, bool finishing);
  std::vector<Event> take_events() { return std::exchange(events_, {}); }
  void publish();
  std::uint64_t unpublished_checkpoints() const;

 private:
  // An id under which files were written below a root.
  struct Writer {
    std::filesystem::path root;
    std::string id;
    bool superseded = false;  // Its files are to be deleted.
  };

  // The state may name it long after it is gone, so a later file with its name must not match.
  struct Replaced {
    std::filesystem::path path;
    FileStamp stamp;
  };

  void recover(const Json& saved, bool may_lose);
  void delete_uncommitted() const;
  void start_writer(const Opening& opening, std::filesystem::path root);
  void delete_superseded();
  void make_target_folders() const;
  void give_name(const File& file) const;
  void sync_files();
  const OpenFile& descriptor_of(File& file);
  void make_room();
  void close(File& file);

  FileSystem* system_ = nullptr;
  Access access_ = Access::Shared;
  std::size_t max_open_files_ = 1;

  Writer writer_;
  std::uint64_t next_number_ = 1;
  std::vector<Writer> earlier_;
  bool staging_ = false;
  std::vector<Replaced> replaced_;
  std::list<File> files_;
  std::list<File*> recently_used_;  // The open ones, latest first.

  bool wants_events_ = false;
  std::vector<Event> events_;
  bool root_unsynced_ = false;
  bool finishing_ = false;
  std::uint64_t syncs_ = 0;
  std::string last_saved_;
};

// Finishes the files that a destination left in the state.
std::unique_ptr<Destination> make_file_finisher();

}  // namespace headrace
