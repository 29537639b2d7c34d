#include "stages/origins/tail/log_reader.h"

#include <fmt/format.h>

#include "record/scalar.h"
#include "runtime/log.h"

namespace headrace::source {

using namespace std::chrono_literals;

namespace {

void discard(Chunk& chunk) {
  chunk.batch.reset();
  chunk.decoder.reset();
}

}  // namespace

void LogReader::skip_to_end(Lineage& lineage) {
  try {
    const std::unique_ptr<FileReader> file = open_at(lineage.present().file, {});
    for (Chunk unused; file->read(unused, Rest::Lines) == Step::Chunk;) unused.batch.reset();
    lineage.moved_in(*file);
  } catch (const FormatError&) {
    return;  // It is reported when the file is read.
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::no_such_file_or_directory) throw;
  }
}

void LogReader::begin(const std::string& path, Log& log) {
  path_ = path;
  log_ = &log;
  log.is_new = log.is_idle = false;
  must_open_ = true;
  successor_.reset();
  return_ = {};
}

bool LogReader::step(Chunk& chunk, StateWriter& state) {
  bool is_filled = false;
  try {
    is_filled = std::exchange(must_open_, false) ? open_files(chunk) : read_file(chunk);
  } catch (const FormatError& error) {
    is_filled = give_up_file(error.what(), chunk);
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::permission_denied) {
      files_.clear();
      is_filled = give_up_file(error.what(), chunk);
    } else if (error.code() == std::errc::no_such_file_or_directory) {
      files_.clear();
      discard(chunk);
      return_.at_once = true;
    } else {
      throw;
    }
  }
  if (is_filled || is_done()) state.put(path_, log_->lineage.save());
  return is_filled;
}

std::unique_ptr<FileReader> LogReader::open_at(const FoundFile& found, const Position& position) {
  auto file = parked_.take(found.path, position);
  const bool was_parked = file != nullptr;
  if (!file) file = std::make_unique<FileReader>(found.path, options_.reader, options_.chunk_bytes);
  if (file->status().identity != found.status.identity) throw_moved(found.path);
  return was_parked || file->resume(position) ? std::move(file) : nullptr;
}

Family LogReader::look(Families::Reach reach) {
  Family family = families_.of(path_, log_->lineage.trail(), reach);
  log_->lineage.recognise(family, open_);
  return family;
}

bool LogReader::open_files(Chunk& chunk) {
  Lineage& lineage = log_->lineage;
  log_->live = status_of(path_);
  std::unique_ptr<FileReader> file;
  if (log_->live && log_->live->identity == lineage.identity())
    file = open_at({path_, *log_->live}, lineage.present().position);
  family_ = look(file ? Families::Reach::Near : Families::Reach::Far);
  if (file && !family_.is_live(lineage.identity())) throw_moved(path_);
  if (const auto unreadable = lineage.skip_unreadable(family_)) {
    return_.at_once = true;
    return report_unreadable(unreadable->path, unreadable->why, chunk);
  }
  if (auto found = file ? lineage.find_copy(family_, open_) : lineage.find(family_, open_))
    file = std::move(found);
  if (!file) return pass_lost_generation(chunk);

  const bool has_gap = lineage.has_gap(file.get(), family_);
  const std::filesystem::path was_at = lineage.present().file.path;
  lineage.found_in(*file, family_);
  const bool is_live = family_.is_live(lineage.identity());
  // The folder that it went to may also hold the generations after it.
  const bool is_elsewhere =
      !is_live && was_at.parent_path() != std::filesystem::path(file->path()).parent_path();
  if (has_gap || is_elsewhere) {
    return_.at_once = true;
    return has_gap && report_gap(0, chunk);
  }
  if (!is_live) successor_ = lineage.next(family_, lineage.identity());
  open_past();
  files_.push_back(std::move(file));
  is_first_read_ = true;
  return false;
}

void LogReader::open_past() {
  log_->rotated.clear();
  for (const Lineage::Generation& past : log_->lineage.past()) {
    const Relative* const found = family_.other(past.file.status.identity);
    if (found == nullptr || found->kind == Relative::Kind::Neighbour || past.is_skipped) continue;
    log_->rotated.push_back(*found);
    if (past.unread_bytes == 0 || !log_->lineage.is_known(*found)) continue;
    if (auto file = open_at(*found, past.position)) files_.push_back(std::move(file));
  }
}

bool LogReader::pass_lost_generation(Chunk& chunk) {
  Lineage& lineage = log_->lineage;
  const std::uint64_t unread_bytes = lineage.present().unread_bytes;
  const bool has_gap = lineage.has_gap(nullptr, family_);
  successor_ = lineage.next(family_, std::nullopt);
  if (!successor_) {
    // Old logs are deleted all the time, so that alone is no sign of a loss.
    const bool is_news = std::exchange(lineage.missing_since, now_microseconds()) == 0;
    return is_news && unread_bytes > 0 && report_gap(unread_bytes, chunk);
  }
  turn();
  return has_gap && report_gap(unread_bytes, chunk);
}

void LogReader::turn() {
  log_->lineage.turn_to(*successor_, family_);
  log_->may_be_taken = true;
  log_->has_waited = log_->has_failed = false;
  return_.at_once = true;
}

// How much longer the file must stay as it is, to have been quiet for `period`.
std::chrono::nanoseconds LogReader::until_quiet(const FileReader& file,
                                                std::chrono::milliseconds period) {
  const FileStatus status = file.current_status();
  const auto now = std::chrono::steady_clock::now();
  Log::Wait& wait = log_->waits[status.identity];
  if (wait.status != status) wait = {status, now};
  // A file server's clock may be ahead of ours, so having waited counts too.
  const std::chrono::nanoseconds age = std::max<std::chrono::nanoseconds>(
      std::chrono::nanoseconds(now_microseconds() * 1000 - status.modified), now - wait.since);
  return std::max<std::chrono::nanoseconds>(period - age, 0s);
}

// Since it was opened, so that what was just read may be of the next generation.
bool LogReader::was_truncated(const FileReader& file) {
  return file.current_status() != file.status() &&
         log_->lineage.find_copy(look(Families::Reach::Near), open_) != nullptr;
}

bool LogReader::read_file(Chunk& chunk) {
  FileReader& file = *files_.front();
  const bool is_present = files_.size() == 1;
  const bool is_superseded = is_present && successor_ && successor_->status.size > 0;
  const bool has_ended = is_superseded || !is_present;
  const std::uint64_t before = file.file_offset();
  Step step = file.read(chunk, Rest::More);
  std::chrono::nanoseconds wait = 0s;
  if (step == Step::Incomplete) {
    wait = until_quiet(file, has_ended ? options_.rotated_quiet : options_.live_quiet);
  } else if (step != Step::Chunk && is_superseded) {
    wait = until_quiet(file, std::min(options_.rotated_quiet, kSettleTime));
  }
  if (step == Step::Incomplete && wait == 0s)
    step = file.read(chunk, has_ended ? Rest::Nothing : Rest::Lines);
  if (is_present && std::exchange(is_first_read_, false) && file.path() == path_ &&
      was_truncated(file))
    throw_moved(path_);
  progress_.bytes_read += file.file_offset() - before;
  log_->lineage.moved_in(file);
  if (step == Step::Chunk || step == Step::Damaged) {
    describe_file(file, options_.base_folder, chunk.batch);
    return true;
  }

  if (is_present && file.path() != path_) log_->rotated.push_back({file.path(), file.status()});
  log_->is_idle = is_present;
  if (wait == 0s) log_->waits.erase(file.status().identity);
  if (wait == 0s && has_ended) log_->lineage.finish(file);
  if (wait > 0s || (is_superseded && file.current_status() != file.status())) {
    return_.after.push_back(wait);
  } else if (is_superseded) {
    ++progress_.files_read;
    turn();
  }
  parked_.park(std::move(files_.front()));
  files_.pop_front();
  return false;
}

// The present one is tried again when it changes, and passed over once it is rotated.
bool LogReader::give_up_file(const std::string& why, Chunk& chunk) {
  const std::string path = files_.empty() ? path_ : files_.front()->path();
  const bool is_past = files_.size() > 1;
  const bool is_news = is_past || !std::exchange(log_->has_failed, true);
  if (!files_.empty() && (is_past || successor_)) {
    log_->lineage.skip_rest_of(*files_.front());
    if (!is_past) turn();
  }
  if (!files_.empty()) files_.pop_front();
  discard(chunk);
  return is_news && report_unreadable(path, why, chunk);
}

bool LogReader::report_gap(std::uint64_t unread_bytes, Chunk& chunk) {
  std::string why =
      "it was truncated or replaced, or moved away, and no readable copy of all that it held was "
      "found; ";
  why += unread_bytes > 0 ? fmt::format("at least {} byte(s) were never read", unread_bytes)
                          : "anything written to it since it was last read is missing";
  log(Level::Warning, path_, why);
  chunk.batch.source_name = path_;
  chunk.batch.add_unreadable(chunk.batch.input.view(), "ROTATION_GAP", std::move(why));
  return true;
}

bool LogReader::report_unreadable(const std::string& path, const std::string& why, Chunk& chunk) {
  log(Level::Error, path, why);
  ++progress_.files_failed;
  chunk.batch.source_name = path;
  chunk.batch.add_unreadable(chunk.batch.input.view(), "FILE_UNREADABLE", why);
  return true;
}

}  // namespace headrace::source
