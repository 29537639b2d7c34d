#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "runtime/json.h"
#include "runtime/log.h"
#include "runtime/output/file_claims.h"
#include "runtime/stage/catalogue.h"
#include "runtime/stage/format_settings.h"
#include "stages/origins/directory/ledger.h"
#include "stages/origins/directory/partition_fields.h"
#include "stages/origins/directory/partition_filter.h"
#include "stages/origins/directory/record_probe.h"
#include "stages/origins/directory/retirement.h"
#include "stages/origins/source/file_reader.h"
#include "stages/origins/source/folder_scanner.h"
#include "stages/origins/source/waiting_files.h"

namespace headrace::source {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

class Directory final : public Origin {
 public:
  static constexpr StageInfo kInfo{
      .type = "directory",
      .summary = "Reads the files in a folder, each once, and what is later added to them.",
      .example = "path: in\npattern: \"*.csv\"\nformat: csv"};

  explicit Directory(Settings& settings) {
    scanner_.root = settings.folder({.key = "path", .help = "The folder to read."});
    scanner_.pattern = settings.text(
        {.key = "pattern",
         .help = "A glob for file names, in any letter case. Names that start with `.` or `_` are "
                 "never read.",
         .fallback = "*"});
    if (scanner_.pattern.contains('/')) {
      settings.problem("pattern", "the pattern is for a file's name, without its folder",
                       "Put the folder in `path`, or set `recursive: true`.");
    }
    reader_ = reader_setting(settings, traits.fields);
    order_ = settings.choice<Order>({.key = "order",
                                     .help = "Reads by path, or by time of last modification.",
                                     .fallback = "name",
                                     .choices = {"name", "time"}});
    read_folder_settings(settings);
    after_ = settings.choice<After>(
        {.key = "after_read",
         .help = "What happens to a file once all its records are durably delivered.",
         .fallback = "keep",
         .choices = {"keep", "archive", "delete"}});
    archive_ = settings.folder({.key = "archive_path",
                                .help = "Where files are moved to. A namesake is never replaced.",
                                .when = {"after_read", "archive"}});
    if (settings.sound() && archive_ == scanner_.root) {
      settings.problem("archive_path", "the archive cannot be the folder that is read");
    }
    const auto quiet = settings.duration(
        {.key = "quiet_period",
         .help = "How long a file must stay unchanged before a last line without an end is read, "
                 "or the file is archived or deleted. If not given: 1s, or 60s in follow mode.",
         .fallback = "",
         .advanced = true});
    traits.has_events = true;
    traits.consumes_input = after_ != After::Keep;
    if (scanner_.subfolders) traits.fields = {};  // Their names may add fields.
    if (settings.given("quiet_period")) quiet_period_ = quiet;
  }

  void check_connection() const override { scanner_.check_root(); }

  void open(const Opening& opening) override {
    environment_ = &opening.environment;
    if (environment_->restart == Restart::Fresh && after_ != After::Keep) {
      throw std::runtime_error(
          "--fresh would delete output whose input was archived or deleted; `headrace reset` "
          "starts over and keeps it");
    }
    scanner_.excluded.insert(archive_);
    scanner_.exclude_own_output(environment_->output_folders);
    if (environment_->preview) quiet_period_ = 0s;
    if (!quiet_period_) quiet_period_ = environment_->follow ? 60s : 1s;
    if (environment_->follow) scanner_.start_watching();
    name_ = opening.name;
    claims_ = FileClaims::of(*environment_);
    wants_events_ = opening.wants_events;
    ledger_.load(opening.saved);
  }

  Reading read(Chunk& chunk, StateWriter& state) override {
    while (true) {
      if (!file_ && queue_.empty() && !find_files(state)) {
        if (wants_events_ && announce_no_more_data(chunk)) return Reading::Chunk;
        return environment_->follow ? Reading::NothingYet : Reading::End;
      }
      if (!file_) {
        const FoundFile next = std::move(queue_.front());
        queue_.pop_front();
        if (!open_file(next, chunk, state)) return Reading::Chunk;
      } else if (const std::optional<Reading> reading = read_file(chunk, state)) {
        return *reading;
      }
    }
  }

  void wait(std::chrono::milliseconds longest) override {
    const Clock::time_point until =
        std::min(file_ ? Clock::time_point::max() : next_scan_, waiting_.next_due());
    scanner_.wait(
        std::min(longest, std::chrono::ceil<std::chrono::milliseconds>(until - Clock::now())),
        environment_->stop);
  }

  std::vector<std::string> forget(const std::string& glob, StateWriter& state) override {
    return ledger_.forget(glob, state);
  }

  OriginProgress progress() const override { return progress_; }
  std::shared_ptr<const Reader> reader() const override {
    return adds_partition_fields_ ? with_partition_fields(reader_) : reader_;
  }

 private:
  enum class Order : std::uint8_t { Name, Time };
  enum class After : std::uint8_t { Keep, Archive, Delete };

  void read_folder_settings(Settings& settings) {
    scanner_.subfolders = settings.flag(
        {.key = "recursive", .help = "Also reads the folders below.", .fallback = "false"});
    scanner_.subfolders |= settings.flag({.key = "subfolders",
                                          .help = "Another name for `recursive`.",
                                          .fallback = "false",
                                          .advanced = true});
    filter_ = PartitionFilter::from_setting(settings);
    if (filter_) {
      scanner_.judge = [this](const std::string& folder) { return filter_->judge(folder); };
      if (!scanner_.subfolders) {
        settings.problem("partition_filter", "the filter picks among the folders below `path`",
                         "Set `recursive: true`.");
      }
    }
    const bool wants_fields = settings.flag(
        {.key = "partition_fields",
         .help = "Turns each `name=value` folder below `path` into a field of its records.",
         .fallback = "true",
         .advanced = true});
    adds_partition_fields_ = wants_fields && scanner_.subfolders;
  }

  void describe(Chunk& chunk) const {
    describe_file(*file_, scanner_.root, chunk.batch);
    if (!adds_partition_fields_) return;
    add_partition_fields(
        std::filesystem::path(file_->path()).parent_path().lexically_relative(scanner_.root),
        chunk);
  }

  bool retires() const { return after_ != After::Keep && !environment_->preview; }

  // Why a file that was read to its end is not retired, or nothing.
  std::string_view why_it_stays(const Position& position, bool gave_record) const {
    if (position.has_unkept_errors) return "it holds the only copy of rejected input";
    if (after_ != After::Delete || gave_record || position.offset == 0) return {};
    return "it gave no record; if `format` was wrong, `headrace reset --file` has it read again";
  }

  // At the start, and each time that it has caught up after reading something.
  bool announce_no_more_data(Chunk& chunk) {
    if (files_at_last_pause_ == progress_.files_read ||
        waiting_.next_due() != Clock::time_point::max())
      return false;
    const std::uint64_t files = progress_.files_read - files_at_last_pause_.value_or(0);
    files_at_last_pause_ = progress_.files_read;
    chunk.events_after.push_back(dump({{"type", "no-more-data"}, {"file-count", files}}));
    return true;
  }

  void announce_file(std::uint64_t offset_before, bool ended, Chunk& chunk) const {
    const Position& position = file_->position();
    if (position.offset == offset_before) return;
    if (offset_before == 0)
      chunk.events_before.push_back(dump({{"type", "new-file"}, {"filepath", file_->path()}}));
    if (ended) {
      chunk.events_after.push_back(dump(
          {{"type", "finished-file"}, {"filepath", file_->path()}, {"length", position.offset}}));
    }
  }

  // Fills the queue. False if there is nothing to read.
  bool find_files(StateWriter& state) {
    const Clock::time_point now = Clock::now();
    std::set<std::string> changed;
    const bool is_full = !scanner_.take_changes(changed) || now >= next_scan_;
    waiting_.add_due(changed);
    std::vector<FoundFile> files = is_full ? scanner_.scan_all() : std::vector<FoundFile>();
    for (const std::string& path : is_full ? std::set<std::string>() : changed) {
      if (const auto status = status_of(path)) files.push_back({path, *status});
    }
    ledger_.follow_renames(files, state);
    if (is_full) {
      if (filter_ && !scanner_.undecided().empty())
        filter_->report_undecided(scanner_.undecided(), scanner_.root, name_);
      ledger_.forget_missing(files, state);
      progress_.files_ignored = scanner_.ignored();
      next_scan_ = environment_->follow ? FolderScanner::next_scan(now) : Clock::time_point::max();
    }

    std::ranges::sort(files, [&](const FoundFile& a, const FoundFile& b) {
      const bool by_time = order_ == Order::Time && a.status.modified != b.status.modified;
      return by_time ? a.status.modified < b.status.modified : a.path < b.path;
    });
    // After a rotation, the rest of the old file comes before the new one.
    std::ranges::stable_partition(files, [&](const FoundFile& file) {
      const LedgerEntry* entry = ledger_.find(file.path);
      return entry != nullptr && entry->identity == file.status.identity &&
             entry->position.offset > 0;
    });
    for (FoundFile& file : files) enqueue_if_new(std::move(file));
    scanned_ = true;
    return !queue_.empty();
  }

  void enqueue_if_new(FoundFile file) {
    if (waiting_.holds(file)) return;
    const LedgerEntry* entry = ledger_.find(file.path);
    const bool is_same = entry != nullptr && entry->identity == file.status.identity;
    if (is_same && entry->complete_at == file.status.changed &&
        entry->complete_size == file.status.size &&
        (!retires() || !why_it_stays(entry->position, entry->gave_record).empty() ||
         (entry->retiring && scanned_))) {
      progress_.files_skipped += scanned_ ? 0 : 1;
      return;
    }
    progress_.bytes_known +=
        file.status.size - (is_same ? std::min(entry->position.offset, file.status.size) : 0);
    queue_.push_back(std::move(file));
  }

  // False if `chunk` now holds the reason why the file cannot be read.
  bool open_file(const FoundFile& found, Chunk& chunk, StateWriter& state) {
    const LedgerEntry* entry = ledger_.find(found.path);
    // A retired file's name may come again, even with the same content.
    const bool is_new =
        entry == nullptr || (entry->retiring && entry->identity != found.status.identity);
    const Position position = is_new ? Position() : entry->position;
    try {
      file_ = parked_.take(found.path, position);
      if (!file_) {
        file_ = std::make_unique<FileReader>(found.path, *reader_, environment_->chunk_bytes);
        if (!file_->resume(position))
          log(Level::Info, found.path,
              "it no longer starts with what was read, and is read from the top");
      }
    } catch (const std::system_error& error) {
      if (error.code() == std::errc::permission_denied)
        return fail_file(found, error.what(), chunk, state);
      if (error.code() != std::errc::no_such_file_or_directory) throw;
    }
    if (!file_ || file_->status().identity != found.status.identity) {
      file_.reset();
      next_scan_ = {};  // It may be under another name now.
      return true;
    }
    claims_->add_input(found.path);
    started_at_ = file_->position().offset;
    gave_record_ = started_at_ > 0 && entry != nullptr && entry->gave_record;
    return true;
  }

  bool fail_file(const FoundFile& found, const std::string& why, Chunk& chunk, StateWriter& state) {
    log(Level::Error, found.path, why);
    ++progress_.files_failed;
    waiting_.until_changed(found);
    chunk.batch.input.truncate(0);
    // Every run tries it again, since the pipeline may have been mended, but one error record is
    // enough.
    LedgerEntry& entry = ledger_.find_or_add(found.path);
    if (std::exchange(entry.failed_at, found.status.changed) == found.status.changed) return false;
    Ledger::save(entry, state);
    chunk.batch.source_name = found.path;
    chunk.batch.add_unreadable(chunk.batch.input.view(), "FILE_UNREADABLE", why);
    return false;
  }

  bool is_quiet() {
    return waiting_.is_quiet({file_->path(), file_->current_status()}, *quiet_period_);
  }

  // Nothing if the caller should simply go on.
  std::optional<Reading> read_file(Chunk& chunk, StateWriter& state) {
    const std::uint64_t before = file_->position().offset;
    const std::uint64_t bytes_before = file_->file_offset();
    Step step = Step::End;
    try {
      step = file_->read(chunk, Rest::More);
      if (step == Step::Incomplete && is_quiet()) step = file_->read(chunk, Rest::Nothing);
    } catch (const FormatError& error) {
      // What was passed over may be records to a mended pipeline.
      if (LedgerEntry* entry = ledger_.find(file_->path()); entry != nullptr && !gave_record_) {
        entry->position = {};
        Ledger::save(*entry, state);
      }
      fail_file({file_->path(), file_->status()}, error.what(), chunk, state);
      file_.reset();
      return Reading::Chunk;
    }
    progress_.bytes_read += file_->file_offset() - bytes_before;
    if (step == Step::Damaged) {
      log(Level::Error, file_->path(), chunk.batch.unreadable.back().message);
      ++progress_.files_failed;
      step = Step::Chunk;
    }
    if (step == Step::Chunk) {
      gave_record_ = gave_record_ || probe_.finds_one_in(chunk);
      describe(chunk);
    }

    const bool ended = step == Step::End || file_->at_end();
    const bool may_retire =
        ended && retires() && why_it_stays(file_->position(), gave_record_).empty();
    const bool must_wait = step == Step::Incomplete || (may_retire && !is_quiet());
    if (wants_events_) announce_file(before, ended, chunk);
    const bool has_news =
        step == Step::Chunk || !chunk.events_before.empty() || !chunk.events_after.empty();
    if (must_wait && !environment_->follow && !has_news) return Reading::NothingYet;
    record(ended, may_retire && !must_wait, chunk, state);
    if (must_wait ? environment_->follow : ended) close_file();
    return has_news || !chunk.actions.after_checkpoint.empty() ? std::optional(Reading::Chunk)
                                                               : std::nullopt;
  }

  void record(bool ended, bool retiring, Chunk& chunk, StateWriter& state) {
    const FoundFile file{file_->path(), file_->status()};
    LedgerEntry& entry = ledger_.find_or_add(file.path);
    ledger_.set_identity(entry, file.status.identity);
    entry.position = file_->position();
    entry.gave_record = gave_record_;
    entry.complete_size = file_->is_compressed() ? file.status.size : entry.position.offset;
    entry.complete_at = ended && entry.complete_size == file.status.size ? file.status.changed : 0;
    entry.retiring = retiring && file_->current_status() == file.status;
    Ledger::save(entry, state);
    if (entry.retiring) {
      const auto archive_as =
          after_ == After::Delete
              ? std::filesystem::path()
              : archive_ / std::filesystem::path(file.path).lexically_relative(scanner_.root);
      chunk.actions.after_checkpoint.emplace_back(
          [=, files = environment_->files] { retire(file, archive_as, *files); });
    } else if (const std::string_view why = why_it_stays(entry.position, gave_record_);
               ended && retires() && !why.empty()) {
      log(Level::Warning, file.path, fmt::format("it stays in place, because {}", why));
    }
  }

  void close_file() {
    if (file_->position().offset > started_at_) {
      ++progress_.files_read;
    } else if (!environment_->follow && started_at_ > 0) {
      ++progress_.files_skipped;
    }
    if (environment_->follow) parked_.park(std::move(file_));
    file_.reset();
  }

  std::shared_ptr<const Reader> reader_;
  Order order_;
  After after_;
  std::filesystem::path archive_;
  std::optional<std::chrono::milliseconds> quiet_period_;
  std::optional<PartitionFilter> filter_;
  bool adds_partition_fields_ = false;
  std::string name_;
  const Environment* environment_ = nullptr;
  std::shared_ptr<FileClaims> claims_;

  FolderScanner scanner_;
  Ledger ledger_;
  WaitingFiles waiting_;
  Clock::time_point next_scan_;
  bool scanned_ = false;
  std::deque<FoundFile> queue_;
  ParkedFiles parked_;
  OriginProgress progress_;
  bool wants_events_ = false;
  std::optional<std::uint64_t> files_at_last_pause_;

  std::unique_ptr<FileReader> file_;
  std::uint64_t started_at_ = 0;
  bool gave_record_ = false;
  RecordProbe probe_;
};

const Registered<Directory> kDirectory;

}  // namespace
}  // namespace headrace::source
