#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "record/scalar.h"
#include "record/text.h"
#include "runtime/log.h"
#include "runtime/stage/catalogue.h"
#include "runtime/stage/format_settings.h"
#include "stages/origins/tail/log_reader.h"
#include "stages/origins/tail/rotated_names.h"

namespace headrace::source {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr std::int64_t kRememberMissingMicroseconds = 30LL * 86'400 * 1'000'000;
constexpr const char* kStartedKey = "started";  // Other keys are paths.

class Tail final : public Origin {
 public:
  static constexpr StageInfo kInfo{
      .type = "tail",
      .summary = "Follows live files, such as logs, through rotation. A half-written line waits.",
      .example = "path: logs/*.log\nformat: json"};

  explicit Tail(Settings& settings) {
    const std::filesystem::path path =
        settings.folder({.key = "path",
                         .help = "The live file. Its name may be a glob, such as `*.log`.",
                         .kind = "text"});
    scanner_.root = path.parent_path();
    scanner_.pattern = path.filename();
    if (scanner_.root.native().contains('*')) {
      settings.problem("path", "only the file's name may be a glob", "Set `subfolders: true`.");
    }
    reader_ = reader_setting(settings, traits.fields);
    starts_at_end_ =
        settings.choice<bool>({.key = "start",
                               .help = "Where the first run starts in the files that it finds.",
                               .fallback = "beginning",
                               .choices = {"beginning", "end"}});
    scanner_.subfolders = settings.flag({.key = "subfolders",
                                         .help = "Also follows such files in the folders below.",
                                         .fallback = "false"});
    const auto quiet = settings.duration(
        {.key = "quiet_period",
         .help = "How long a file must stay unchanged before a last record of several lines is "
                 "read. If not given: 1s, or 5s for a live file in follow mode.",
         .fallback = "",
         .advanced = true});
    if (settings.given("quiet_period")) quiet_period_ = quiet;
    traits.consumes_input = true;  // Rotation takes it away.
  }

  void check_connection() const override { scanner_.check_root(); }

  void open(const Opening& opening) override {
    environment_ = &opening.environment;
    if (is_directory(scanner_.root / scanner_.pattern)) {
      throw std::runtime_error(fmt::format("{} is a folder; name its files, as in {}/*.log",
                                           (scanner_.root / scanner_.pattern).native(),
                                           scanner_.pattern));
    }
    if (environment_->restart == Restart::Fresh) {
      throw std::runtime_error(
          "--fresh would delete output whose input was rotated away; `headrace "
          "reset` starts over and keeps it");
    }
    scanner_.exclude_own_output(environment_->output_folders);
    if (environment_->follow) scanner_.start_watching();
    if (environment_->preview) quiet_period_ = 0s;
    log_reader_.emplace(
        LogReader::Options{.reader = *reader_,
                           .chunk_bytes = environment_->chunk_bytes,
                           .base_folder = scanner_.root,
                           .live_quiet = quiet_period_.value_or(environment_->follow ? 5s : 1s),
                           .rotated_quiet = quiet_period_.value_or(kSettleTime)},
        families_, progress_);
    is_first_scan_ = !opening.saved.get(kStartedKey);
    opening.saved.each([&](std::string_view path, std::string_view saved) {
      const std::filesystem::path file = path;
      const bool is_ours =
          path.starts_with(scanner_.root.native()) && scanner_.matches(file.filename());
      if (!is_ours) return;
      Log& followed = followed_.emplace(path, Log{Lineage(saved)}).first->second;
      followed.may_be_taken = !followed.lineage.has_read_anything();
    });
  }

  Reading read(Chunk& chunk, StateWriter& state) override {
    while (true) {
      if (log_reader_->is_done()) {
        if (queue_.empty() && !find_work(state)) break;
        if (!begin_next()) continue;
      }
      const bool is_filled = log_reader_->step(chunk, state);
      if (log_reader_->is_done()) come_back(log_reader_->comes_back());
      if (is_filled) return Reading::Chunk;
    }
    return environment_->follow || !due_.empty() ? Reading::NothingYet : Reading::End;
  }

  void wait(std::chrono::milliseconds longest) override {
    const auto left = std::min(next_scan_, next_due()) - Clock::now();
    scanner_.wait(std::min(longest, std::chrono::ceil<std::chrono::milliseconds>(left)),
                  environment_->stop);
  }

  OriginProgress progress() const override { return progress_; }
  std::shared_ptr<const Reader> reader() const override { return reader_; }

 private:
  Clock::time_point next_due() const {
    return due_.empty() ? Clock::time_point::max() : due_.begin()->first;
  }

  bool find_work(StateWriter& state) {
    const Clock::time_point now = Clock::now();
    std::set<std::string> changed;
    const bool is_full = !scanner_.take_changes(changed) || now >= next_scan_;
    if (is_full) {
      for (FoundFile& file : scanner_.scan_all()) changed.insert(std::move(file.path));
      for (const auto& [path, followed] : followed_) changed.insert(path);
      next_scan_ = environment_->follow ? FolderScanner::next_scan(now) : Clock::time_point::max();
    }
    while (next_due() <= now) queue_.push_back(due_.extract(due_.begin()).value().second);
    // Known names first: a new one may be that of a file that they must finish.
    for (const std::string& path : changed) {
      if (followed_.contains(path) && has_changed(path, state)) queue_.push_back(path);
    }
    for (const std::string& path : changed) {
      if (!followed_.contains(path) && families_.is_live(path)) start_following(path, state);
    }
    if (!std::exchange(has_scanned_, true) && followed_.empty()) report_no_file();
    if (std::exchange(is_first_scan_, false)) state.put(kStartedKey, "1");
    return !queue_.empty();
  }

  // A glob may well match nothing yet, and a following run waits for its file.
  void report_no_file() const {
    const std::string& name = scanner_.pattern;
    std::vector<std::string> names;
    std::error_code unreadable;
    for (const auto& entry : std::filesystem::directory_iterator(scanner_.root, unreadable)) {
      if (entry.path().filename() != name) names.push_back(entry.path().filename());
    }
    const std::string hint =
        name.starts_with('.') || name.starts_with('_') || has_compressed_name(name)
            ? "A name that starts with '.' or '_', or is that of a compressed file, is never "
              "followed."
            : text::suggest(name, names);
    const std::string message =
        fmt::format("no live file matches {}{}{}", (scanner_.root / name).native(),
                    hint.empty() ? "" : ". ", hint);
    const bool is_search = scanner_.subfolders || name.find_first_of("*?[") != std::string::npos;
    if (!is_search && !environment_->follow) throw std::runtime_error(message);
    log(Level::Warning, kInfo.type, message);
  }

  bool has_changed(const std::string& path, StateWriter& state) {
    const Log& followed = followed_.at(path);
    const std::optional<FileStatus> live = status_of(path);
    if (const std::int64_t since = followed.lineage.missing_since; since != 0 && !live) {
      if (now_microseconds() - since < kRememberMissingMicroseconds) return false;
      followed_.erase(path);
      state.erase(path);
      return false;
    }
    return !followed.is_idle || live != followed.live ||
           std::ranges::any_of(followed.rotated, [](const FoundFile& file) {
             return status_of(file.path) != file.status;
           });
  }

  void start_following(const std::string& path, StateWriter& state) {
    const Family family = families_.of(path, {}, Families::Reach::Near);
    if (!family.live) return;
    Log& followed = followed_.emplace(path, Log{Lineage(family)}).first->second;
    followed.is_new = true;
    followed.may_be_taken = !is_first_scan_;
    if (is_first_scan_ && starts_at_end_ && !environment_->preview)
      log_reader_->skip_to_end(followed.lineage);
    state.put(path, followed.lineage.save());
    queue_.push_back(path);
  }

  // Where rotated names match the pattern too, a file passes from one lineage to another. False
  // while the other still reads it.
  bool take_over(Log& followed) {
    for (const auto& [path, other] : followed_) {
      if (&other == &followed) continue;
      const Identity& identity = followed.lineage.identity();
      if (other.lineage.identity() == identity && !other.may_be_taken) return false;
      for (const Lineage::Generation& past : other.lineage.past()) {
        if (past.file.status.identity == identity &&
            past.position.offset > followed.lineage.present().position.offset)
          followed.lineage.take_over(past.position);
      }
    }
    followed.may_be_taken = false;
    return true;
  }

  bool begin_next() {
    current_ = followed_.find(queue_.front());
    queue_.pop_front();
    if (current_ == followed_.end()) return false;
    auto& [path, followed] = *current_;
    if (followed.may_be_taken && !take_over(followed)) {
      come_back({.after = {2 * kSettleTime}});
      return false;
    }
    log_reader_->begin(path, followed);
    return true;
  }

  void come_back(const LogReader::Return& when) {
    auto& [path, followed] = *current_;
    if (when.at_once) {
      queue_.push_front(path);
    } else if (!when.after.empty() &&
               (environment_->follow || !std::exchange(followed.has_waited, true))) {
      const auto [soonest, latest] = std::ranges::minmax(when.after);
      std::erase_if(due_, [&](const auto& due) { return due.second == path; });
      due_.emplace(Clock::now() + (environment_->follow ? soonest : latest), path);
    }
  }

  bool has_begun(const std::string& path) const {
    const auto found = followed_.find(path);
    return found != followed_.end() && !found->second.is_new;
  }

  std::shared_ptr<const Reader> reader_;
  bool starts_at_end_;
  std::optional<std::chrono::milliseconds> quiet_period_;
  const Environment* environment_ = nullptr;

  FolderScanner scanner_;
  std::map<std::string, Log, std::less<>> followed_;  // By live path.
  Families families_{scanner_, [this](const std::string& path) { return has_begun(path); }};
  bool is_first_scan_ = false;  // Ever.
  bool has_scanned_ = false;    // In this run.
  Clock::time_point next_scan_;
  std::set<std::pair<Clock::time_point, std::string>> due_;
  std::deque<std::string> queue_;
  OriginProgress progress_;
  std::optional<LogReader> log_reader_;
  decltype(followed_)::iterator current_;
};

const Registered<Tail> kTail;

}  // namespace
}  // namespace headrace::source
