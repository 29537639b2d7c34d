#include <absl/time/clock.h>
#include <fmt/format.h>

#include <mutex>

#include "runtime/settings/format_settings.h"
#include "runtime/stage/catalogue.h"
#include "stages/destinations/local_fs/folder_names.h"
#include "stages/destinations/local_fs/rolling_files.h"

namespace headrace::local_fs {
namespace {

using namespace std::chrono_literals;

// By now a batch has left the nearest caches, and the processor cannot foresee these loads.
void prefetch_after(const Record& record, std::span<const Record> records) {
  constexpr std::ptrdiff_t kAhead = 4;
  if (&records.back() - &record < 2 * kAhead) return;
  const Value& later = (&record)[2 * kAhead].root;
  if (later.is_map() && !later.items().empty()) {
    __builtin_prefetch(later.items().data() - 1);
    __builtin_prefetch(&later.items().back() - 1);
  }
  const Value& sooner = (&record)[kAhead].root;
  if (sooner.is_map() && !sooner.items().empty() && sooner.items()[0].is_text()) {
    for (const int offset : {0, 64, 128})
      __builtin_prefetch(sooner.items()[0].as_text().data() + offset);
  }
}

class LocalFs final : public Destination {
 public:
  static constexpr StageInfo kInfo{
      .type = "local_fs",
      .summary =
          "Writes records to rolling files, exactly once. A file gets its name when it is "
          "complete.",
      .example = "path: out/${YYYY()}-${MM()}/${record.country}\nformat: csv"};

  static std::unique_ptr<Destination> make_finisher() { return make_file_finisher(); }

  explicit LocalFs(Settings& settings) {
    path_ = settings.folder_template(
        {.key = "path",
         .help = "The folder. It may use record values, and `${YYYY()}` and the like for the time "
                 "of writing."});
    options_.root = path_.root;
    options_.prefix =
        settings.text({.key = "prefix", .help = "Starts each file's name.", .fallback = ""});
    if (options_.prefix.find('/') != std::string::npos || options_.prefix.starts_with('.') ||
        options_.prefix.size() > 128) {
      settings.problem("prefix", "a prefix has no '/' or leading '.', and is at most 128 bytes");
    }
    options_.writer = writer_setting(settings);
    options_.compression = compression_setting(settings);
    options_.max_bytes =
        settings.size({.key = "max_bytes",
                       .help = "A file ends at this size, before compression; 0 for never.",
                       .fallback = "1 GB"});
    options_.max_records =
        settings.integer({.key = "max_records",
                          .help = "A file ends at this many records; 0 for never.",
                          .fallback = "0"});
    options_.max_age = settings.duration(
        {.key = "max_age",
         .help = "A file ends at this age; 0 for never. If not given: 60s in follow mode.",
         .fallback = ""});
    options_.max_idle = settings.duration(
        {.key = "max_idle",
         .help = "A file ends after this long without a record; 0 for never. If not given: 5s in "
                 "follow mode.",
         .fallback = ""});
    has_max_age_ = settings.given("max_age");
    has_max_idle_ = settings.given("max_idle");
    options_.max_open_files = settings.integer(
        {.key = "max_open_files",
         .help = "Beyond this, the file used longest ago is closed, and opened again when needed.",
         .fallback = "128",
         .min = 1,
         .advanced = true});
    zone_ = settings.time_zone({.key = "time_zone",
                                .help = "For the time in `path`, such as Europe/Zurich.",
                                .fallback = "UTC",
                                .advanced = true});
    traits.has_events = true;
    traits.writes = {path_.root,
                     fmt::format("{}0-1.{}{}", options_.prefix, options_.writer->extension(),
                                 extension_of(options_.compression)),
                     !path_.parts.empty()};
  }

  void check_connection() const override {
    std::filesystem::path folder = path_.root;
    while (!exists(folder)) folder = folder.parent_path();
    if (::access((folder / ".").c_str(), W_OK | X_OK) != 0) throw_errno("write to", folder);
  }

  void open(const Opening& opening) override {
    if (opening.environment.follow && !has_max_age_) options_.max_age = 60s;
    if (opening.environment.follow && !has_max_idle_) options_.max_idle = 5s;
    files_.emplace(options_, opening);
  }

  void close() override { files_.reset(); }

  void prepare(Work& work) const override {
    auto& encoded = work.scratch<EncodedRows>();
    encoded.start(likely_columns());
    work.evaluation.set_time(absl::Now(), zone_);
    std::string folder;
    FolderRows* rows = nullptr;
    for (const Record& record : work.records()) {
      prefetch_after(record, work.records());
      if (!path_.parts.empty()) {
        work.evaluation.start(record);
        name_folder(path_, work.evaluation, folder);
        if (work.evaluation.failed()) {
          work.reject(record, "OUTPUT_PATH", "cannot name the folder: " + work.evaluation.error);
          continue;
        }
        if (rows != nullptr && rows->folder != folder) rows = nullptr;
      }
      if (rows == nullptr) rows = &encoded.rows_for(folder);
      const std::string_view fault = encoded.add(*rows, record.root, *options_.writer);
      if (!fault.empty()) work.reject(record, "OUTPUT_FORMAT", std::string(fault));
    }
  }

  void write(Work& work) override {
    const auto& encoded = work.scratch<EncodedRows>();
    for (std::size_t index = 0; index < encoded.folder_count(); ++index) {
      files_->write(encoded.folder(index), work.batch().source_name);
    }
    const std::lock_guard lock(mutex_);
    likely_columns_ = files_->latest_columns();
  }

  void sync(StateWriter& state, bool finishing) override { files_->sync(state, finishing); }
  std::vector<Event> take_events() override { return files_->take_events(); }
  void publish() override { files_->publish(); }
  std::uint64_t unpublished_checkpoints() const override {
    return files_->unpublished_checkpoints();
  }

 private:
  SharedColumns likely_columns() const {
    const std::lock_guard lock(mutex_);
    return likely_columns_;
  }

  FolderTemplate path_;
  RollingOptions options_;
  bool has_max_age_;
  bool has_max_idle_;
  absl::TimeZone zone_;
  std::optional<RollingFiles> files_;

  mutable std::mutex mutex_;
  SharedColumns likely_columns_;
};

const Registered<LocalFs> kRegistered;

}  // namespace
}  // namespace headrace::local_fs
