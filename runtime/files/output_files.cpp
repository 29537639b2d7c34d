#include "runtime/files/output_files.h"

#include <absl/time/clock.h>
#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <set>

namespace headrace {
namespace {

namespace fs = std::filesystem;

constexpr const char* kStateKey = "files";
constexpr std::size_t kMostEarlierWriters = 100;

// Starts with the time, so that the files of a later writer sort later.
std::string new_writer_id() {
  return fmt::format(
      "{}{:08x}",
      absl::FormatTime("%Y%m%dT%H%M%E3S", absl::Now(), absl::UTCTimeZone()).erase(15, 1),
      std::random_device()());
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

void OutputFiles::open(const Opening& opening, fs::path root, std::size_t max_open_files) {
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
}

void OutputFiles::recover(const Json& saved, bool may_lose) {
  const auto writer_from = [](const Json& json) {
    return Writer{from_saved(json.at("root")), json.at("id"), json.at("superseded")};
  };
  writer_ = writer_from(saved.at("writer"));
  next_number_ = saved.at("next_number");
  wants_events_ = saved.at("events");
  for (const Json& writer : saved.at("earlier")) earlier_.push_back(writer_from(writer));

  for (const Json& entry : saved.at("files")) {
    File file{from_saved(entry.at("hidden")),
              from_saved(entry.at("target")),
              entry.at("length"),
              true,
              true,
              0,
              entry.at("finished")};
    const bool exists = fs::exists(file.hidden);
    const bool renamed = entry.at("finished") && !exists;
    if (!renamed && (!exists || fs::file_size(file.hidden) < file.length)) {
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
  // Files in a folder that the pipeline no longer writes to are not replaced by anything.
  for (Writer& writer : earlier_) {
    writer.superseded |=
        std::ranges::count(environment.output_folders, writer.root, &OutputFolder::root) > 0;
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
  root_unsynced_ = true;
  File& kept = files_.emplace_back(std::move(file));
  kept.recent = recently_used_.insert(recently_used_.begin(), &kept);
  return kept;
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
  file.length += bytes.size();
  file.unsynced = true;
}

void OutputFiles::sync(StateWriter& state, bool finishing) {
  finishing_ = finishing;
  ++syncs_;
  Json files = Json::array();
  for (File& file : files_) {
    file.finished |= finishing;
    if (std::exchange(file.unsynced, false)) system_->sync(descriptor_of(file));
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
  }
  if (std::exchange(root_unsynced_, false)) system_->sync_folder(writer_.root);

  const auto saved_writer = [](const Writer& writer) {
    return Json{
        {"root", to_saved(writer.root)}, {"id", writer.id}, {"superseded", writer.superseded}};
  };
  Json earlier = Json::array();
  for (const Writer& writer : earlier_) earlier.push_back(saved_writer(writer));
  std::string saved;
  Json::to_cbor({{"writer", saved_writer(writer_)},
                 {"next_number", next_number_},
                 {"events", wants_events_},
                 {"earlier", std::move(earlier)},
                 {"files", std::move(files)}},
                saved);
  if (saved != last_saved_) state.put(kStateKey, last_saved_ = std::move(saved));
}

void OutputFiles::publish() {
  // As late as can be, so that a run that fails at once leaves the earlier files alone.
  const auto is_replacement = [&](const File& file) {
    return file.finished && !writer_.id.empty() &&
           file.hidden.filename().native().starts_with('.' + writer_.id);
  };
  const bool replace_now = finishing_ || std::ranges::any_of(files_, is_replacement);
  if (replace_now) delete_superseded();

  std::set<fs::path> folders;
  for (const File& file : files_) {
    if (!file.finished) continue;
    if (fs::exists(file.hidden)) {
      system_->ensure_folder(file.target.parent_path(), access_);
      system_->rename(file.hidden, file.target);
    }
    folders.insert({file.hidden.parent_path(), file.target.parent_path()});
  }
  for (const fs::path& folder : folders) {
    if (fs::is_directory(folder)) system_->sync_folder(folder);
  }
  std::erase_if(files_, [](const File& file) { return file.finished; });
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
