#include "stages/destinations/local_fs/rolling_files.h"

#include <fmt/format.h>

#include <algorithm>

#include "expr/normal_path.h"
#include "record/field_path.h"

namespace headrace::local_fs {
namespace {

// A header that keeps gaining fields starts afresh when it would be this much wider than the
// record.
constexpr std::size_t kMostSpareColumns = 200;

// Rows are held back, since small members compress badly, and a small write may cost opening the
// file again.
constexpr std::size_t kMemberBytes = 192 << 10;
constexpr std::size_t kSmallestWrite = 32 << 10;
constexpr std::size_t kMostHeldBytes = 32 << 20;

bool same_columns(const Columns* a, const Columns* b) {
  return a == b || (a != nullptr && b != nullptr && *a == *b);
}

}  // namespace

RollingFiles::RollingFiles(RollingOptions options, const Opening& opening)
    : options_(std::move(options)) {
  files_.open(opening, options_.root, options_.max_open_files, options_.staged);
}

RollingFiles::Current& RollingFiles::current_in(const std::string& folder) {
  const auto found = by_folder_.find(folder);
  if (found != by_folder_.end()) {
    currents_.splice(currents_.begin(), currents_, found->second);
    return currents_.front();
  }
  if (currents_.size() >= kMostInProgress) {
    if (!options_.file_name.empty()) {
      throw std::runtime_error(
          fmt::format("with `file`, a run can write to at most {} folders", kMostInProgress));
    }
    finish_file(currents_.back());
    by_folder_.erase(currents_.back().folder);
    currents_.pop_back();
  }
  by_folder_[folder] = currents_.insert(currents_.begin(), {folder});
  return currents_.front();
}

void RollingFiles::write(const FolderRows& rows, Partitioner& partitioner, Work& work) {
  const std::string& source = work.batch().source_name;
  Current& current = current_in(rows.folder);
  std::size_t row = 0;
  for (const FolderRows::Run& run : rows.runs) {
    while (row < run.end) {
      if (current.file != nullptr && same_columns(current.columns.get(), run.columns)) {
        row = copy_rows(current, rows, row, run.end);
      } else {
        const Record& record = *rows.records[row++];
        const auto unplaced = write_by_name(current, partitioner.without_keys(record.root), source);
        if (!unplaced.empty()) {
          work.reject(record, "OUTPUT_FORMAT",
                      fmt::format("the field {} is not in the header of {}, which the first record "
                                  "set; give that record the field too, or leave out `file`",
                                  path_step(unplaced.front()), options_.file_name));
        }
      }
      current.source = source;
      if (is_full(current)) finish_file(current);
    }
  }
  flush(current);
  placements_.clear();
  current.written = Clock::now();
}

// Copies rows until the file is full, and returns the first one left.
std::size_t RollingFiles::copy_rows(Current& current, const FolderRows& rows, std::size_t row,
                                    std::size_t end) {
  flush(current);
  const std::size_t start = rows.start_of(row);
  if (options_.max_records > 0) end = std::min(end, row + options_.max_records - current.records);
  if (options_.max_bytes > 0) {
    const std::size_t* last = std::lower_bound(&rows.ends[row], &rows.ends[end - 1],
                                               start + options_.max_bytes - current.bytes);
    end = last - rows.ends.data() + 1;
  }
  append(current, rows.bytes.view().substr(start, rows.start_of(end) - start));
  current.records += end - row;
  return end;
}

// For the first record of a file, and for one that was serialised for other columns. Returns the
// fields that kept it from being written.
std::span<const std::string_view> RollingFiles::write_by_name(Current& current, const Value& root,
                                                              const std::string& source) {
  Placement no_columns;
  const Placement* placement = &no_columns;
  if (options_.writer->has_columns()) {
    const Shape& shape = *root.shape();
    const auto placed = [&]() -> const Placement& {
      const auto [entry, added] = placements_.try_emplace(&shape);
      if (added) entry->second = place(shape, *current.columns);
      return entry->second;
    };
    if (current.file == nullptr || !placed().unplaced.empty()) {
      if (current.file != nullptr && !options_.file_name.empty()) return placed().unplaced;
      // Records of one source may alternate between shapes, so there the header grows. Otherwise
      // each change would start a file.
      const bool grows = current.columns && current.source == source &&
                         current.columns->size() <= shape.size() + kMostSpareColumns;
      Columns columns = grows ? *current.columns : Columns();
      const std::span<const std::string_view> added = grows ? placed().unplaced : shape.names();
      columns.insert(columns.end(), added.begin(), added.end());
      finish_file(current);
      start_file(current, std::make_shared<const Columns>(std::move(columns)));
    }
    placement = &placed();
  } else {
    start_file(current, nullptr);
  }
  options_.writer->write(root, *placement, pending_);
  ++current.records;
  return {};
}

void RollingFiles::start_file(Current& current, SharedColumns columns) {
  const auto folder = normal_path(options_.root / current.folder);
  const std::string suffix =
      fmt::format(".{}{}", options_.writer->extension(), extension_of(options_.compression));
  current.file = options_.file_name.empty() ? &files_.create(folder, options_.prefix, suffix)
                                            : &files_.create_as(folder / options_.file_name);
  current.records = current.bytes = 0;
  current.opened = Clock::now();
  // Files with equal columns share them, so that comparing them takes no time.
  if (!same_columns(latest_columns_.get(), columns.get())) latest_columns_ = std::move(columns);
  current.columns = latest_columns_;
  placements_.clear();
  if (current.columns) options_.writer->write_header(*current.columns, pending_);
}

void RollingFiles::flush(Current& current) {
  if (pending_.size() > 0) append(current, pending_.view());
  pending_.clear();
}

void RollingFiles::append(Current& current, std::string_view bytes) {
  current.bytes += bytes.size();
  const bool is_plain = options_.compression == Compression::None;
  if (is_plain && bytes.size() >= kSmallestWrite) {
    write_held(current);
    return files_.append(*current.file, bytes);
  }
  current.held += bytes;
  held_bytes_ += bytes.size();
  if (current.held.size() >= (is_plain ? kSmallestWrite : kMemberBytes)) write_held(current);
  if (held_bytes_ < kMostHeldBytes) return;
  for (Current& other : currents_) write_held(other);
}

// Recovery cuts a file back to its length at a checkpoint, which is always the end of a member.
void RollingFiles::write_held(Current& current) {
  if (current.held.empty()) return;
  const std::string bytes = std::exchange(current.held, {});
  held_bytes_ -= bytes.size();
  write_out(current, bytes);
}

void RollingFiles::write_out(Current& current, std::string_view bytes) {
  if (options_.compression == Compression::None) return files_.append(*current.file, bytes);
  compressed_.clear();
  compress(options_.compression, bytes, compressed_);
  files_.append(*current.file, compressed_.view());
}

void RollingFiles::finish_file(Current& current) {
  if (current.file == nullptr) return;
  flush(current);
  write_held(current);
  OutputFiles::finish(*std::exchange(current.file, nullptr));
}

bool RollingFiles::is_full(const Current& current) const {
  return (options_.max_records > 0 && current.records >= options_.max_records) ||
         (options_.max_bytes > 0 && current.bytes + pending_.size() >= options_.max_bytes);
}

void RollingFiles::finish_all(bool root_needs_file) {
  if (root_needs_file && current_in("").file == nullptr) {
    start_file(currents_.front(), nullptr);
    write_out(currents_.front(), "");
  }
  for (Current& current : currents_) finish_file(current);
}

void RollingFiles::discard() {
  if (!files_.is_staging()) return;
  by_folder_.clear();
  currents_.clear();
  held_bytes_ = 0;
  files_.discard_staged();
}

void RollingFiles::sync(StateWriter& state, bool finishing) {
  // Staged files need not be durable yet, and no reader is waiting for them to end.
  if (files_.is_staging()) return files_.sync(state, finishing);
  const Clock::time_point now = Clock::now();
  const auto is_past = [&](Clock::time_point since, std::chrono::milliseconds limit) {
    return limit.count() > 0 && now - since >= limit;
  };
  for (Current& current : currents_) {
    write_held(current);
    if (finishing || is_past(current.opened, options_.max_age) ||
        is_past(current.written, options_.max_idle)) {
      finish_file(current);
    }
  }
  files_.sync(state, finishing);
}

}  // namespace headrace::local_fs
