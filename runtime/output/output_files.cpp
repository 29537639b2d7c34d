#include "runtime/output/output_files.h"

#include <absl/time/clock.h>
#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <ranges>
#include <set>

#include "runtime/files/hive_names.h"
#include "runtime/files/permissions.h"
#include "runtime/files/side_by_side.h"
#include "runtime/output/file_claims.h"

namespace headrace {
namespace {

namespace fs = std::filesystem;

constexpr const char* kStateKey = "files";
constexpr std::size_t kMostEarlierWriters = 100;
constexpr std::size_t kWriterIdLength = 26;

// Starts with the time, so that the files of a later writer sort later.
std::string new_writer_id() {
  return fmt::format(
      "{}{:08x}",
      absl::FormatTime("%Y%m%dT%H%M%E3S", absl::Now(), absl::UTCTimeZone()).erase(15, 1),
      std::random_device()());
}

void add_missing_folders(const fs::path& folder, std::set<fs::path>& missing) {
  if (missing.contains(folder) || fs::exists(folder)) return;
  missing.insert(folder);
  add_missing_folders(folder.parent_path(), missing);
}

// A large file would push all else out of the page cache, and filling new pages costs more than
// using the same ones again. The kernel drops only those that are on the disk.
void uncache_behind(const OpenFile& file, std::uint64_t old_length, std::uint64_t length) {
  constexpr std::uint64_t kStep = 4 << 20;
  constexpr std::uint64_t kKept = 16 << 20;
  constexpr std::uint64_t kTriedAgain = 128 << 20;
  if (old_length / kStep == length / kStep || length <= kKept) return;
  const std::uint64_t size = std::min(length - kKept, kTriedAgain);
  ::posix_fadvise(file.descriptor.get(), static_cast<off_t>(length - kKept - size),
                  static_cast<off_t>(size), POSIX_FADV_DONTNEED);
}

bool is_due(const OutputFiles::File& file) { return file.finished && !file.staged; }

// One that stays, as after a power cut, does no harm.
void remove_empty_partition(const fs::path& folder) {
  if (hive::parse_folder(folder.filename().native()) && ::rmdir(folder.c_str()) == 0)
    remove_empty_partition(folder.parent_path());
}

class FileFinisher final : public Destination {
 public:
  void open(const Opening& opening) override { files_.open(opening, {}, 1); }
  void prepare(Work& /*work*/) const override {}
  void sync(StateWriter& state, bool finishing) override { files_.sync(state, finishing); }
  std::vector<Event> take_events() override { return files_.take_events(); }
  void publish() override { files_.publish(); }

 private:
  OutputFiles files_;
};

}  // namespace

std::optional<OutputFiles::Name> OutputFiles::parse_name(std::string_view without_suffix) {
  const std::size_t dash = without_suffix.find_last_not_of("0123456789");
  if (dash == std::string_view::npos || dash < kWriterIdLength || without_suffix[dash] != '-')
    return std::nullopt;
  const std::string_view id = without_suffix.substr(dash - kWriterIdLength, kWriterIdLength);
  const std::size_t letter = id.find_first_not_of("0123456789abcdef");
  if (letter != 8 || id[letter] != 'T') return std::nullopt;
  return Name{without_suffix.substr(0, dash - kWriterIdLength), id};
}

void OutputFiles::open(const Opening& opening, fs::path root, std::size_t max_open_files,
                       bool staging) {
  staging_ = staging;
  system_ = opening.environment.files;
  access_ = opening.access;
  max_open_files_ = max_open_files;
  if (std::optional<std::string> saved = opening.saved.get(kStateKey)) {
    last_saved_ = std::move(*saved);
    recover(Json::from_cbor(last_saved_), opening.environment.restart != Restart::No);
    delete_uncommitted();
  }
  if (!root.empty()) wants_events_ = opening.wants_events;
  start_writer(opening, std::move(root));
  FileClaims::of(opening.environment)->writer_ids.insert(writer_.id);
}

void OutputFiles::recover(const Json& saved, bool may_lose) {
  const auto writer_from = [](const Json& json) {
    return Writer{from_saved(json.at("root")), json.at("id"), json.at("superseded")};
  };
  writer_ = writer_from(saved.at("writer"));
  next_number_ = saved.at("next_number");
  wants_events_ = saved.at("events");
  for (const Json& writer : saved.at("earlier")) earlier_.push_back(writer_from(writer));
  for (const Json& entry : saved.value("replaced", Json::array()))
    replaced_.push_back({from_saved(entry.at(0)), {entry.at(1), entry.at(2), entry.at(3)}});

  for (const Json& entry : saved.at("files")) {
    File file{.hidden = from_saved(entry.at("hidden")),
              .target = from_saved(entry.at("target")),
              .length = entry.at("length"),
              .finished = true,
              .recovered = true,
              .overwrites = entry.value("overwrites", false),
              .announced = entry.at("finished")};
    const bool exists = fs::exists(file.hidden);
    const bool renamed = entry.at("finished") && !exists;
    const bool is_damaged = !renamed && (!exists || fs::file_size(file.hidden) < file.length);
    // With a part of the new result gone, the old one is all that is whole.
    if (!replaced_.empty() && (is_damaged || (renamed && !fs::exists(file.target))))
      replaced_.clear();
    if (is_damaged) {
      if (may_lose) continue;
      throw DamagedState(fmt::format("{} held committed records, and is {}", file.hidden.native(),
                                     exists ? "cut short" : "gone"));
    }
    if (!entry.at("finished")) {
      const OpenFile open = FileSystem::reopen(file.hidden);
      system_->truncate(open, file.length);
      system_->sync(open);
    }
    // Also one that was renamed: the crash may have come before its folder was synced.
    files_.push_back(std::move(file));
  }
}

void OutputFiles::delete_uncommitted() const {
  if (writer_.id.empty() || !fs::is_directory(writer_.root)) return;
  std::set<fs::path> committed;
  for (const File& file : files_) committed.insert(file.hidden);
  bool deleted = false;
  for (const fs::path& path : fs::directory_iterator(writer_.root)) {
    if (path.filename().native().starts_with('.' + writer_.id) && !committed.contains(path)) {
      system_->remove(path);
      deleted = true;
    }
  }
  if (deleted) system_->sync_folder(writer_.root);
}

void OutputFiles::start_writer(const Opening& opening, fs::path root) {
  const Environment& environment = opening.environment;
  const bool moved = !root.empty() && root != writer_.root;
  if (environment.restart != Restart::No || moved) {
    if (next_number_ > 1) earlier_.push_back(writer_);
    if (earlier_.size() > kMostEarlierWriters) earlier_.erase(earlier_.begin());
    writer_ = root.empty() ? Writer() : Writer{std::move(root), new_writer_id()};
    next_number_ = 1;
  }
  if (environment.restart != Restart::Fresh) return;
  const bool only_finishes = writer_.root.empty();
  const std::set<fs::path>& swapped = FileClaims::of(environment)->swapped_roots;
  for (Writer& writer : earlier_) {
    if (staging_ || (only_finishes && swapped.contains(writer.root))) {
      writer.superseded = false;  // The swap says what goes, and when.
    } else {
      // Files in a folder that the pipeline no longer writes to are not replaced by anything.
      writer.superseded |=
          std::ranges::contains(environment.output_folders, writer.root, &OutputFolder::root);
    }
  }
}

OutputFiles::File& OutputFiles::create(const fs::path& folder, std::string_view prefix,
                                       std::string_view suffix) {
  const std::string stem = fmt::format("{}-{:09}", writer_.id, next_number_++);
  File file{writer_.root / fmt::format(".{}.tmp", stem),
            folder / fmt::format("{}{}{}", prefix, stem, suffix)};
  system_->ensure_folder(writer_.root, access_);
  make_room();
  file.open = system_->create(file.hidden, access_);
  file.syncs_before = syncs_;
  file.staged = staging_;
  root_unsynced_ = true;
  File& kept = files_.emplace_back(std::move(file));
  kept.recent = recently_used_.insert(recently_used_.begin(), &kept);
  return kept;
}

OutputFiles::File& OutputFiles::create_as(fs::path target) {
  File& file = create({}, {}, {});
  file.target = std::move(target);
  file.overwrites = true;
  take_over_permissions(file.hidden, file.target);
  // It may be opened again, to write more.
  std::error_code ignored;
  fs::permissions(file.hidden, fs::perms::owner_write, fs::perm_options::add, ignored);
  return file;
}

void OutputFiles::make_room() {
  if (recently_used_.size() >= max_open_files_) close(*recently_used_.back());
}

void OutputFiles::close(File& file) {
  if (!file.open.descriptor) return;
  recently_used_.erase(file.recent);
  file.open = {};
}

const OpenFile& OutputFiles::descriptor_of(File& file) {
  if (file.open.descriptor) {
    recently_used_.splice(recently_used_.begin(), recently_used_, file.recent);
  } else {
    make_room();
    file.open = FileSystem::reopen(file.hidden);
    file.recent = recently_used_.insert(recently_used_.begin(), &file);
  }
  return file.open;
}

void OutputFiles::append(File& file, std::string_view bytes) {
  system_->write(descriptor_of(file), file.length, bytes);
  uncache_behind(file.open, file.length, file.length + bytes.size());
  file.length += bytes.size();
  file.unsynced = true;
}

std::vector<fs::path> OutputFiles::staged_targets() const {
  std::vector<fs::path> targets;
  for (const File& file : files_) {
    if (file.staged) targets.push_back(file.target);
  }
  return targets;
}

bool OutputFiles::wrote_earlier(std::string_view writer_id) const {
  return std::ranges::contains(earlier_, writer_id, &Writer::id);
}

void OutputFiles::swap_in(const std::vector<fs::path>& replaced) {
  for (const fs::path& path : replaced) {
    if (const std::optional<FileStamp> stamp = stamp_of(path)) replaced_.push_back({path, *stamp});
  }
  for (File& file : files_) file.finished |= std::exchange(file.staged, false);
  staging_ = false;
}

void OutputFiles::discard_staged() {
  for (auto file = files_.begin(); file != files_.end();) {
    if (!file->staged) {
      ++file;
      continue;
    }
    close(*file);
    system_->remove(file->hidden);
    file = files_.erase(file);
  }
}

void OutputFiles::sync_files() {
  std::vector<File*> unsynced;
  for (File& file : files_) {
    if (!file.staged && std::exchange(file.unsynced, false)) unsynced.push_back(&file);
  }
  // With all on their way to the disk first, they share one wait and one commit of its journal.
  if (unsynced.size() > 1) {
    for (File* file : unsynced)
      ::sync_file_range(descriptor_of(*file).descriptor.get(), 0, 0, SYNC_FILE_RANGE_WRITE);
  }
  sync_side_by_side(unsynced, [this](const File* file) {
    if (file->open.descriptor) return system_->sync(file->open);
    system_->sync(FileSystem::reopen(file->hidden));
  });
}

void OutputFiles::sync(StateWriter& state, bool finishing) {
  finishing_ = finishing;
  ++syncs_;
  sync_files();
  Json files = Json::array();
  for (File& file : files_) {
    if (file.staged) continue;
    file.finished |= finishing;
    // Else it would pass for renamed, and its records for delivered.
    if (file.finished && !file.recovered && !fs::exists(file.hidden)) {
      throw std::runtime_error(file.hidden.native() + " was deleted while it was being written");
    }
    if (file.finished) close(file);
    if (file.finished && !std::exchange(file.announced, true) && wants_events_) {
      events_.push_back(dump({{"type", "file-closed"},
                              {"filepath", file.target.native()},
                              {"filename", file.target.filename().native()},
                              {"length", file.length}}));
    }
    files.push_back({{"hidden", to_saved(file.hidden)},
                     {"target", to_saved(file.target)},
                     {"length", file.length},
                     {"finished", file.finished}});
    if (file.overwrites) files.back()["overwrites"] = true;
  }
  if (!staging_ && std::exchange(root_unsynced_, false)) system_->sync_folder(writer_.root);

  const auto saved_writer = [](const Writer& writer) {
    return Json{
        {"root", to_saved(writer.root)}, {"id", writer.id}, {"superseded", writer.superseded}};
  };
  Json earlier = Json::array();
  for (const Writer& writer : earlier_) earlier.push_back(saved_writer(writer));
  Json all{{"writer", saved_writer(writer_)},
           {"next_number", next_number_},
           {"events", wants_events_},
           {"earlier", std::move(earlier)},
           {"files", std::move(files)}};
  for (const auto& [path, stamp] : replaced_)
    all["replaced"].push_back({to_saved(path), stamp.inode, stamp.size, stamp.modified});
  std::string saved;
  Json::to_cbor(all, saved);
  if (saved != last_saved_) state.put(kStateKey, last_saved_ = std::move(saved));
}

void OutputFiles::publish() {
  // As late as can be, so that a run that fails at once leaves the earlier files alone.
  const auto is_replacement = [&](const File& file) {
    return is_due(file) && !writer_.id.empty() &&
           file.hidden.filename().native().starts_with('.' + writer_.id);
  };
  const bool replace_now = finishing_ || std::ranges::any_of(files_, is_replacement);
  if (replace_now) delete_superseded();

  make_target_folders();
  // Nothing waits for the disk between these steps, so readers see a mixture only briefly.
  std::set<fs::path> folders;
  for (const File& file : files_) {
    if (!is_due(file)) continue;
    if (fs::exists(file.hidden)) give_name(file);
    folders.insert({file.hidden.parent_path(), file.target.parent_path()});
  }
  const std::vector<Replaced> replaced = std::exchange(replaced_, {});
  for (const auto& [path, stamp] : replaced) {
    if (stamp_of(path) == stamp) system_->remove(path);
    folders.insert(path.parent_path());
  }
  sync_side_by_side(std::ranges::to<std::vector>(folders), [this](const fs::path& folder) {
    if (fs::is_directory(folder)) system_->sync_folder(folder);
  });
  for (const Replaced& file : replaced) remove_empty_partition(file.path.parent_path());
  std::erase_if(files_, is_due);
}

// All before any is synced, which is much quicker for many.
void OutputFiles::make_target_folders() const {
  std::set<fs::path> missing;
  for (const File& file : files_) {
    if (is_due(file) && fs::exists(file.hidden))
      add_missing_folders(file.target.parent_path(), missing);
  }
  std::set<fs::path> parents;
  for (const fs::path& folder : missing) {
    system_->make_folder(folder, access_);
    parents.insert(folder.parent_path());
  }
  for (const fs::path& parent : parents) system_->sync_folder(parent);
}

void OutputFiles::give_name(const File& file) const {
  try {
    system_->rename(file.hidden, file.target);
  } catch (const std::system_error& error) {
    if (!file.overwrites || error.code() != std::errc::file_exists) throw;
    fs::rename(file.hidden, file.target);
  }
}

std::uint64_t OutputFiles::unpublished_checkpoints() const {
  return files_.empty() ? 0 : syncs_ - files_.front().syncs_before;
}

void OutputFiles::delete_superseded() {
  for (const Writer& writer : earlier_) {
    if (!writer.superseded || !fs::is_directory(writer.root)) continue;
    std::set<fs::path> folders;
    for (const fs::path& path : fs::recursive_directory_iterator(
             writer.root, fs::directory_options::skip_permission_denied)) {
      const std::string name = path.filename();
      const std::size_t id = name.find(writer.id + '-');
      const bool is_compressed = name.ends_with(".gz") || name.ends_with(".zst");
      // "x.csv.bak" and the like are somebody else's.
      if (id == std::string::npos ||
          std::count(&name[id], &name.back(), '.') != (is_compressed ? 2 : 1))
        continue;
      system_->remove(path);
      folders.insert(path.parent_path());
    }
    for (const fs::path& folder : folders) system_->sync_folder(folder);
  }
  std::erase_if(earlier_, [](const Writer& writer) { return writer.superseded; });
}

std::unique_ptr<Destination> make_file_finisher() { return std::make_unique<FileFinisher>(); }

}  // namespace headrace
