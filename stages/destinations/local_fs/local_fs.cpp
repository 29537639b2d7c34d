#include <absl/time/clock.h>
#include <fmt/format.h>

#include <atomic>
#include <climits>
#include <mutex>

#include "record/prefetch.h"
#include "runtime/log.h"
#include "runtime/output/file_claims.h"
#include "runtime/stage/catalogue.h"
#include "runtime/stage/format_settings.h"
#include "stages/destinations/local_fs/folder_finder.h"
#include "stages/destinations/local_fs/replaced_files.h"
#include "stages/destinations/local_fs/rolling_files.h"

namespace headrace::local_fs {
namespace {

using namespace std::chrono_literals;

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
    partition_by_ = partition_setting(settings);
    mode_ = settings.choice<Mode>(
        {.key = "mode",
         .help = "Adds files; or, when the run succeeds, swaps its result in for the whole table, "
                 "or for the partitions that it wrote. With `file`, the default is `replace`.",
         .fallback = "append",
         .choices = {"append", "replace", "overwrite_partitions"}});
    options_.file_name = settings.text(
        {.key = "file",
         .help = "Writes one file with this name, such as `summary.csv`, and replaces it each run.",
         .fallback = ""});
    options_.prefix =
        settings.text({.key = "prefix", .help = "Starts each file's name.", .fallback = ""});
    if (options_.prefix.contains('/') || options_.prefix.starts_with('.') ||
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
    if (is_named()) adapt_to_one_file(settings);
    if (settings.sound()) check_mode(settings);
    options_.staged = traits.replaces = mode_ != Mode::Append;
    // A named file has only one header, so whether a record fits it shows only in its turn.
    traits.may_refuse = is_named() && options_.writer->has_columns();
    traits.fields.needs = partition_by_;
    traits.has_events = true;
    traits.writes = {path_.root,
                     is_named()
                         ? options_.file_name
                         : fmt::format("{}0-1.{}{}", options_.prefix, options_.writer->extension(),
                                       extension_of(options_.compression)),
                     has_subfolders()};
    traits.scatters = has_subfolders();
  }

  void check_connection() const override {
    std::filesystem::path folder = path_.root;
    while (!exists(folder)) folder = folder.parent_path();
    if (::access((folder / ".").c_str(), W_OK | X_OK) != 0) throw_errno("write to", folder);
  }

  void open(const Opening& opening) override {
    if (opening.environment.follow && !has_max_age_) options_.max_age = 60s;
    if (opening.environment.follow && !has_max_idle_) options_.max_idle = 5s;
    name_ = opening.name;
    environment_ = &opening.environment;
    claims_ = FileClaims::of(opening.environment);
    if (traits.replaces) claims_->swapped_roots.insert(path_.root);
    if (is_named() && !has_subfolders()) claims_->claim_name(path_.root / options_.file_name);
    concluded_ = false;
    files_.emplace(options_, opening);
  }

  void close() override {
    files_->discard();
    files_.reset();
  }

  void prepare(Work& work) const override {
    auto& encoded = work.scratch<EncodedRows>();
    encoded.start(likely_columns());
    work.evaluation.set_time(absl::Now(), zone_);
    Partitioner partitioner(partition_by_, work.memory());
    FolderFinder finder(path_, partitioner, encoded, work.evaluation);
    for (const Record& record : work.records()) {
      prefetch_after(record, work.records());
      FolderRows* const rows = finder.rows_for(record);
      if (rows == nullptr) {
        work.reject(record, "OUTPUT_PATH", "cannot name the folder: " + work.evaluation.error);
        continue;
      }
      std::string_view fault =
          encoded.add(*rows, record, partitioner.without_keys(record.root), *options_.writer);
      if (fault.empty()) continue;
      if (fault == kNotARow && is_row(record.root))
        fault = "all its fields are in `partition_by`, which leaves no column for the file";
      work.reject(record, "OUTPUT_FORMAT", std::string(fault));
    }
    if (partitioner.absent() != nullptr && files_ && !has_warned_.exchange(true)) {
      log(Level::Warning, name_,
          fmt::format("records without the field {} go to the partition for null",
                      partitioner.absent()->text()));
    }
  }

  void write(Work& work) override {
    const auto& encoded = work.scratch<EncodedRows>();
    if (concluded_ && is_named() && encoded.folder_count() > 0) {
      throw std::runtime_error(
          fmt::format("records came for {} after the end of the input, as a destination's events "
                      "do; leave out `file`",
                      options_.file_name));
    }
    Partitioner partitioner(partition_by_, work.memory());
    for (std::size_t index = 0; index < encoded.folder_count(); ++index) {
      files_->write(encoded.folder(index), partitioner, work);
    }
    const std::lock_guard lock(mutex_);
    likely_columns_ = files_->latest_columns();
  }

  void conclude(bool succeeded) override {
    if (std::exchange(concluded_, true)) return;
    if (!succeeded) return files_->discard();
    files_->finish_all(is_named() && !has_subfolders());
    const Table table{name_, options_, partition_by_, mode_ == Mode::Replace};
    files_->files().swap_in(
        find_replaced_files(table, files_->files(), *claims_, environment_->output_folders));
  }

  void sync(StateWriter& state, bool finishing) override { files_->sync(state, finishing); }
  std::vector<Event> take_events() override { return files_->take_events(); }
  void publish() override { files_->publish(); }
  std::uint64_t unpublished_checkpoints() const override {
    return files_->unpublished_checkpoints();
  }

 private:
  enum class Mode : std::uint8_t { Append, Replace, OverwritePartitions };

  bool is_named() const { return !options_.file_name.empty(); }
  bool has_subfolders() const { return !path_.parts.empty() || !partition_by_.empty(); }

  void adapt_to_one_file(Settings& settings) {
    const std::string& name = options_.file_name;
    if (name.find_first_of(std::string_view("/\0", 2)) != std::string::npos ||
        name.starts_with('.') || name.size() > NAME_MAX) {
      settings.problem("file", "a file's name has no '/' or leading '.', and is at most 255 bytes",
                       "Put the folder in `path`.");
    }
    if (!settings.given("format") && (name.contains(".csv") || name.contains(".tsv")))
      settings.problem("file", "this file would hold JSON, the default", "Set `format`.");
    if (options_.compression == Compression::None && without_compression(name) != name)
      settings.problem("file", "this file would not be compressed", "Set `compression`.");
    for (const char* key : {"prefix", "max_bytes", "max_records", "max_age", "max_idle"}) {
      if (settings.given(key))
        settings.problem(key, fmt::format("'{}' is for rolling files, and `file` names one", key));
    }
    options_.max_bytes = 0;
    if (!settings.given("mode"))
      mode_ = path_.parts.empty() ? Mode::Replace : Mode::OverwritePartitions;
  }

  void check_mode(Settings& settings) const {
    if (mode_ == Mode::Append && is_named()) {
      settings.problem("mode", "a named file cannot be appended to",
                       "Use `mode: replace`, or leave out `file`.");
    } else if (mode_ == Mode::OverwritePartitions && !has_subfolders()) {
      settings.problem("mode", "there are no partitions to overwrite",
                       "Set `partition_by`, or use `mode: replace`.");
    } else if (mode_ == Mode::Replace && !path_.parts.empty()) {
      settings.problem("mode", "`path` varies, so it is not known which folders to replace",
                       "Use `partition_by`; or `mode: overwrite_partitions`, which replaces the "
                       "folders that a run writes to.");
    }
  }

  SharedColumns likely_columns() const {
    const std::lock_guard lock(mutex_);
    return likely_columns_;
  }

  FolderTemplate path_;
  std::vector<FieldPath> partition_by_;
  Mode mode_;
  RollingOptions options_;
  bool has_max_age_;
  bool has_max_idle_;
  absl::TimeZone zone_;

  std::string name_;
  const Environment* environment_ = nullptr;
  std::shared_ptr<FileClaims> claims_;
  std::optional<RollingFiles> files_;
  bool concluded_ = false;
  mutable std::atomic<bool> has_warned_ = false;

  mutable std::mutex mutex_;
  SharedColumns likely_columns_;
};

const Registered<LocalFs> kLocalFs;

}  // namespace
}  // namespace headrace::local_fs
