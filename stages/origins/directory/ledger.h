#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "runtime/state/stage_state.h"
#include "stages/origins/source/file_status.h"
#include "stages/origins/source/position.h"

namespace headrace::source {

struct LedgerEntry {
  std::uint64_t id = 0;
  std::string path;
  Identity identity;
  Position position;
  // The file's change time and size when it was read to its end. While they stand, it need not be
  // opened.
  std::int64_t complete_at = 0;
  std::uint64_t complete_size = 0;
  std::int64_t failed_at = 0;  // Its change time when it was found unreadable.
  bool retiring = false;       // It is to be archived or deleted.
  std::int64_t missing_since = 0;
  bool gave_record = false;
  std::uint64_t last_scan = 0;  // Not saved.
};

// Every file that the origin has met. There is no high-water mark, so a late file is never missed.
class Ledger {
 public:
  void load(const SavedState& saved);
  static void save(const LedgerEntry& entry, StateWriter& state);

  // Moves the entries of files that were renamed. Call it before `find` on any of `files`.
  void follow_renames(std::span<const FoundFile> files, StateWriter& state);
  LedgerEntry* find(const std::string& path);
  LedgerEntry& find_or_add(const std::string& path);
  void set_identity(LedgerEntry& entry, Identity identity);

  // Returns the paths of the entries whose name or path matches.
  std::vector<std::string> forget(const std::string& glob, StateWriter& state);
  // `files` is all that a full scan found. Forgets files that were retired, or are long gone.
  void forget_missing(std::span<const FoundFile> files, StateWriter& state);

 private:
  void unindex(const LedgerEntry& entry);

  std::unordered_map<std::string, LedgerEntry> by_path_;
  std::map<Identity, LedgerEntry*> by_identity_;
  std::uint64_t last_id_ = 0;
  std::uint64_t scans_ = 0;
};

}  // namespace headrace::source
