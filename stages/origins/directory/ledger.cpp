#include "stages/origins/directory/ledger.h"

#include <fnmatch.h>

#include <algorithm>
#include <vector>

#include "record/scalar.h"
#include "stages/origins/source/saved_fields.h"

namespace headrace::source {
namespace {

// Long enough for a folder that was unmounted, or moved away, to come back.
constexpr std::int64_t kRememberMissingMicroseconds = 30LL * 86'400 * 1'000'000;

template <typename Entry, typename Visit>
void with_saved_fields(Entry& entry, Visit visit) {
  auto& at = entry.position;
  visit(entry.identity.inode, entry.identity.born, at.offset, at.line, at.digest, at.decoder_state,
        at.head_bytes, at.head_ending, at.after_unterminated_line, at.has_unkept_errors,
        entry.complete_at, entry.retiring, entry.missing_since, entry.failed_at,
        entry.complete_size, at.start, at.context, entry.gave_record);
}

}  // namespace

void Ledger::load(const SavedState& saved) {
  saved.each([&](std::string_view key, std::string_view value) {
    const Json fields = Json::from_cbor(value);
    LedgerEntry read{static_cast<std::uint64_t>(parse_integer(key).value_or(0)),
                     from_saved(fields.at(0))};
    with_saved_fields(read, [&](auto&... field) { load_fields(fields, 1, field...); });
    if (read.complete_size == 0) read.complete_size = read.position.offset;  // An older entry.
    last_id_ = std::max(last_id_, read.id);
    LedgerEntry& entry = by_path_[read.path] = read;
    by_identity_[entry.identity] = &entry;
  });
}

void Ledger::save(const LedgerEntry& entry, StateWriter& state) {
  Json fields = Json::array({to_saved(entry.path)});
  with_saved_fields(entry, [&](const auto&... field) { save_fields(fields, field...); });
  state.put(std::to_string(entry.id), to_cbor(fields));
}

LedgerEntry* Ledger::find(const std::string& path) {
  const auto found = by_path_.find(path);
  return found == by_path_.end() ? nullptr : &found->second;
}

LedgerEntry& Ledger::find_or_add(const std::string& path) {
  const auto [entry, added] = by_path_.try_emplace(path);
  if (added) entry->second = {++last_id_, path};
  return entry->second;
}

void Ledger::unindex(const LedgerEntry& entry) {
  const auto found = by_identity_.find(entry.identity);
  if (found != by_identity_.end() && found->second == &entry) by_identity_.erase(found);
}

void Ledger::set_identity(LedgerEntry& entry, Identity identity) {
  unindex(entry);
  entry.identity = identity;
  by_identity_[identity] = &entry;
}

void Ledger::follow_renames(std::span<const FoundFile> files, StateWriter& state) {
  // All leave before any arrives: rotation gives one file the name that another just had.
  std::vector<LedgerEntry> moved;
  for (const FoundFile& file : files) {
    const auto known = by_identity_.find(file.status.identity);
    if (known == by_identity_.end() || known->second->path == file.path) continue;
    const LedgerEntry& entry = *known->second;
    // Moving a retired file back is how a user asks for it to be read again.
    if (entry.retiring) continue;
    const std::optional<FileStatus> at_old_path = status_of(entry.path);
    if (at_old_path && at_old_path->identity == entry.identity) continue;  // A second link.
    moved.push_back(entry);
    by_identity_.erase(known);
    by_path_.erase(std::exchange(moved.back().path, file.path));
  }
  for (const LedgerEntry& arrival : moved) {
    if (const LedgerEntry* replaced = find(arrival.path)) {
      unindex(*replaced);
      state.erase(std::to_string(replaced->id));
    }
    LedgerEntry& entry = by_path_[arrival.path] = arrival;
    by_identity_[entry.identity] = &entry;
    save(entry, state);
  }
}

std::vector<std::string> Ledger::forget(const std::string& glob, StateWriter& state) {
  const std::string as_path = std::filesystem::absolute(glob).lexically_normal();
  std::vector<std::string> paths;
  for (const auto& [path, entry] : by_path_) {
    if (path == as_path || ::fnmatch(as_path.c_str(), path.c_str(), FNM_PATHNAME) == 0 ||
        ::fnmatch(glob.c_str(), std::filesystem::path(path).filename().c_str(), 0) == 0) {
      paths.push_back(path);
      state.erase(std::to_string(entry.id));
      unindex(entry);
    }
  }
  for (const std::string& path : paths) by_path_.erase(path);
  std::ranges::sort(paths);
  return paths;
}

void Ledger::forget_missing(std::span<const FoundFile> files, StateWriter& state) {
  ++scans_;
  for (const FoundFile& file : files) {
    if (LedgerEntry* entry = find(file.path)) entry->last_scan = scans_;
  }
  const std::int64_t now = now_microseconds();
  for (auto next = by_path_.begin(); next != by_path_.end();) {
    LedgerEntry& entry = (next++)->second;
    // A scan also passes over files that the pattern no longer matches.
    const bool missing = entry.last_scan != scans_ && ::access(entry.path.c_str(), F_OK) != 0;
    const bool long_gone =
        entry.missing_since != 0 && now - entry.missing_since > kRememberMissingMicroseconds;
    if (missing && (entry.retiring || long_gone)) {
      state.erase(std::to_string(entry.id));
      unindex(entry);
      by_path_.erase(std::string(entry.path));
    } else if (missing != (entry.missing_since != 0)) {
      entry.missing_since = missing ? now : 0;
      save(entry, state);
    }
  }
}

}  // namespace headrace::source
