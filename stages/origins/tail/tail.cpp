#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "record/scalar.h"
#include "runtime/log.h"
#include "runtime/settings/format_settings.h"
#include "runtime/stage/catalogue.h"
#include "stages/origins/tail/families.h"

namespace headrace::source {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

// A program goes on writing to its renamed log until it is told to open the new one.
constexpr std::chrono::milliseconds kSettleTime = 1s;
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
    quiet_period_ = settings.duration(
        {.key = "quiet_period",
         .help =
             "How long a file must stay unchanged before a last record of several lines is read.",
         .fallback = "5s",
         .advanced = true});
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
    is_first_scan_ = !opening.saved.get(kStartedKey);
    opening.saved.each([&](std::string_view path, std::string_view saved) {
      const std::filesystem::path file = path;
      const bool is_ours =
          path.starts_with(scanner_.root.native()) && scanner_.matches(file.filename());
      if (!is_ours) return;
      Followed& followed = followed_.emplace(path, Followed{Lineage(saved)}).first->second;
      followed.may_be_taken = !followed.lineage.has_read_anything();
    });
  }

  Reading read(Chunk& chunk, StateWriter& state) override {
    while (true) {
      if (!file_ && queue_.empty() && !find_work(state))
        return environment_->follow || next_due() != Clock::time_point::max() ? Reading::NothingYet
                                                                              : Reading::End;
      if (!file_) {
        current_ = followed_.find(queue_.front());
        queue_.pop_front();
        if (current_ == followed_.end()) continue;
      }
      if (step(chunk, state)) return Reading::Chunk;
    }
  }

  void wait(std::chrono::milliseconds longest) override {
    const auto left = std::min(next_scan_, next_due()) - Clock::now();
    scanner_.wait(std::min(longest, std::chrono::ceil<std::chrono::milliseconds>(left)),
                  environment_->stop);
  }

  OriginProgress progress() const override { return progress_; }
  std::shared_ptr<const Reader> reader() const override { return reader_; }

 private:
  struct Followed {
    Lineage lineage;
    bool is_idle = false;
    // As they were when there was nothing more to read.
    std::optional<FileStatus> live;
    std::optional<FoundFile> renamed;
    std::optional<FileStatus> waited_at;
    Clock::time_point waited_since;
    bool may_be_taken = false;  // Its generation is new to it, but perhaps not to another.
    bool has_waited = false;    // A finite run waits once for each.
    bool has_failed = false;
  };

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
    families_.forget_listings();
    for (const std::string& path : changed) {
      if (!followed_.contains(path) && families_.is_live(path)) start_following(path, state);
    }
    if (std::exchange(is_first_scan_, false)) state.put(kStartedKey, "1");
    return !queue_.empty();
  }

  bool has_changed(const std::string& path, StateWriter& state) {
    const Followed& followed = followed_.at(path);
    const std::optional<FileStatus> live = status_of(path);
    if (const std::int64_t since = followed.lineage.missing_since; since != 0 && !live) {
      if (now_microseconds() - since < kRememberMissingMicroseconds) return false;
      followed_.erase(path);
      state.erase(path);
      return false;
    }
    return !followed.is_idle || live != followed.live ||
           (followed.renamed && status_of(followed.renamed->path) != followed.renamed->status);
  }

  void start_following(const std::string& path, StateWriter& state) {
    const Lineage::Family family = families_.of(path, std::nullopt);
    if (!family.live) return;
    Followed& followed =
        followed_.emplace(path, Followed{Lineage(*family.live, family.rotated)}).first->second;
    followed.may_be_taken = !is_first_scan_;
    if (is_first_scan_ && starts_at_end_ && !environment_->preview)
      skip_to_end(*family.live, followed.lineage);
    state.put(path, followed.lineage.save());
    queue_.push_back(path);
  }

  // All of it is read, since only the format knows where its last record ends.
  void skip_to_end(const FoundFile& live, Lineage& lineage) {
    const std::unique_ptr<FileReader> file = open_at(live, {});
    if (!file) return;
    try {
      for (Chunk unused; file->read(unused, Rest::Lines) == Step::Chunk;) unused.batch.reset();
      lineage.moved_in(*file);
    } catch (const FormatError&) {
      return;  // It is reported when the file is read.
    }
  }

  std::unique_ptr<FileReader> open_at(const FoundFile& found, const Position& position) {
    try {
      if (auto parked = parked_.take(found.path, position)) return parked;
      auto file = std::make_unique<FileReader>(found.path, *reader_, environment_->chunk_bytes);
      if (file->status().identity == found.status.identity)
        return file->resume(position) ? std::move(file) : nullptr;
    } catch (const std::system_error& error) {
      if (error.code() != std::errc::no_such_file_or_directory) throw;
    }
    has_raced_ = true;
    return nullptr;
  }

  // Where rotated names match the pattern too, a file passes from one lineage to another. False
  // while the other still reads it.
  bool take_over(Followed& followed) {
    for (const auto& [path, other] : followed_) {
      if (&other == &followed) continue;
      const Identity& identity = followed.lineage.identity();
      if (other.lineage.identity() == identity && !other.may_be_taken) return false;
      const auto past = std::ranges::find(other.lineage.past(), identity, &Lineage::Past::identity);
      if (past != other.lineage.past().end() &&
          past->end.offset > followed.lineage.position().offset)
        followed.lineage.take_over(past->end);
    }
    followed.may_be_taken = false;
    return true;
  }

  // Works on the current name. True if that filled `chunk`.
  bool step(Chunk& chunk, StateWriter& state) {
    try {
      return file_ ? read_file(chunk, state) : open_generation(chunk, state);
    } catch (const FormatError& error) {
      return report_unreadable(error.what(), chunk, state);
    } catch (const std::system_error& error) {
      if (error.code() != std::errc::permission_denied) throw;
      return report_unreadable(error.what(), chunk, state);
    }
  }

  bool open_generation(Chunk& chunk, StateWriter& state) {
    auto& [path, followed] = *current_;
    Lineage& lineage = followed.lineage;
    followed.is_idle = false;
    if (followed.may_be_taken && !take_over(followed)) return come_back_in(2 * kSettleTime);
    has_raced_ = false;
    successor_.reset();
    // Mostly nothing has happened but growth, and the folder need not be listed.
    const std::optional<FileStatus> live = status_of(path);
    family_ = {};
    if (live && live->identity == lineage.identity() && lineage.has_read_anything())
      file_ = open_at({path, *live}, lineage.position());
    if (!file_) {
      family_ = families_.of(path, lineage.identity());
      file_ = lineage.find(family_, open_);
      if (file_) lineage.moved_in(*file_);
      if (!file_ || file_->path() != path) successor_ = lineage.next(family_, open_);
    }
    followed.live = live;
    if (has_raced_) {
      file_.reset();
      queue_.push_front(path);
      return false;
    }
    return file_ ? false : pass_lost_generation(chunk, state);
  }

  bool pass_lost_generation(Chunk& chunk, StateWriter& state) {
    auto& [path, followed] = *current_;
    const std::uint64_t unread = followed.lineage.unread_bytes();
    const bool has_read = followed.lineage.has_read_anything();
    if (!successor_) {
      followed.lineage.missing_since = now_microseconds();
      state.put(path, followed.lineage.save());
      return false;
    }
    turn(state);
    if (!has_read) return false;
    constexpr const char* kWhy =
        "it was truncated or replaced, and no copy of what it held was found";
    log(Level::Warning, path, fmt::format("{}; anything written just before that is lost", kWhy));
    if (unread == 0) return false;
    chunk.batch.source_name = path;
    chunk.batch.add_unreadable(
        chunk.batch.input.view(), "ROTATION_GAP",
        fmt::format("{}; at least {} byte(s) were never read", kWhy, unread));
    return true;
  }

  void turn(StateWriter& state) {
    auto& [path, followed] = *current_;
    if (!successor_) return;
    followed.lineage.turn_to(*successor_, family_);
    followed.may_be_taken = true;
    followed.has_waited = followed.has_failed = false;
    state.put(path, followed.lineage.save());
    queue_.push_front(path);
  }

  bool come_back_in(std::chrono::nanoseconds time) {
    auto& [path, followed] = *current_;
    if (environment_->follow || !std::exchange(followed.has_waited, true)) {
      std::erase_if(due_, [&](const auto& due) { return due.second == path; });
      due_.emplace(Clock::now() + time, path);
    }
    return false;
  }

  // How much longer the file must stay as it is, to have been quiet for `period`.
  std::chrono::nanoseconds until_quiet(std::chrono::milliseconds period) const {
    const FileStatus status = file_->current_status();
    const Followed& followed = current_->second;
    // A file server's clock may be ahead of ours, so having waited counts too.
    if (followed.waited_at == status && Clock::now() >= followed.waited_since + period) return 0s;
    const std::chrono::nanoseconds age(std::max(now_microseconds() * 1000 - status.modified, 0L));
    return std::max<std::chrono::nanoseconds>(period - age, 0s);
  }

  bool read_file(Chunk& chunk, StateWriter& state) {
    auto& [path, followed] = *current_;
    const bool is_superseded = successor_ && successor_->status.size > 0;
    const std::uint64_t before = file_->file_offset();
    Step step = file_->read(chunk, Rest::More);
    std::chrono::nanoseconds wait = 0s;
    if (step != Step::Chunk && (is_superseded || step == Step::Incomplete)) {
      wait =
          until_quiet(is_superseded || !environment_->follow ? std::min(quiet_period_, kSettleTime)
                                                             : quiet_period_);
      if (wait == 0s) step = file_->read(chunk, is_superseded ? Rest::Nothing : Rest::Lines);
    }
    progress_.bytes_read += file_->file_offset() - before;
    followed.lineage.moved_in(*file_);
    state.put(path, followed.lineage.save());
    if (step == Step::Chunk || step == Step::Damaged) {
      describe_file(*file_, scanner_.root, chunk.batch);
      return true;
    }

    const FileStatus status = file_->current_status();
    followed.renamed.reset();
    if (file_->path() != path) followed.renamed = {file_->path(), file_->status()};
    followed.is_idle = true;
    if (wait > 0s) {
      if (std::exchange(followed.waited_at, status) != status) followed.waited_since = Clock::now();
      come_back_in(wait);
    } else if (is_superseded && status == file_->status()) {
      ++progress_.files_read;
      turn(state);
    } else if (is_superseded) {
      come_back_in(0s);
    }
    parked_.park(std::move(file_));
    return false;
  }

  // It is tried again when it changes, and passed over once it is rotated.
  bool report_unreadable(const std::string& why, Chunk& chunk, StateWriter& state) {
    auto& [path, followed] = *current_;
    const bool is_news = !std::exchange(followed.has_failed, true);
    const std::string name = file_ ? file_->path() : path;
    if (std::exchange(file_, nullptr)) turn(state);
    chunk.batch.reset();
    if (!is_news) return false;
    log(Level::Error, name, why);
    ++progress_.files_failed;
    chunk.batch.source_name = name;
    chunk.batch.add_unreadable(chunk.batch.input.view(), "FILE_UNREADABLE", why);
    return true;
  }

  std::shared_ptr<const Reader> reader_;
  bool starts_at_end_;
  std::chrono::milliseconds quiet_period_;
  const Environment* environment_ = nullptr;

  FolderScanner scanner_;
  std::map<std::string, Followed, std::less<>> followed_;  // By live path.
  Families families_{scanner_,
                     [this](const std::string& path) { return followed_.contains(path); }};
  bool is_first_scan_ = false;
  Clock::time_point next_scan_;
  std::set<std::pair<Clock::time_point, std::string>> due_;
  std::deque<std::string> queue_;
  ParkedFiles parked_;
  OriginProgress progress_;

  decltype(followed_)::iterator current_;
  std::unique_ptr<FileReader> file_;
  Lineage::Family family_;
  std::optional<FoundFile> successor_;  // Of the file, if that is no longer the live one.
  bool has_raced_ = false;              // A file was renamed between being listed and opened.
  Lineage::Open open_ = [this](const FoundFile& file, const Position& at) {
    return open_at(file, at);
  };
};

const Registered<Tail> kTail;

}  // namespace
}  // namespace headrace::source
