#include "stages/destinations/local_fs/encoded_rows.h"

namespace headrace::local_fs {

void EncodedRows::start(SharedColumns likely_columns) {
  // Buffers are kept for reuse, but each could grow to a whole batch, so only a few large ones.
  constexpr std::size_t kKeptLarge = 8;
  constexpr std::size_t kKeptSmall = 10'000;
  constexpr std::size_t kSmallBytes = 1024;
  if (folders_.size() > kKeptSmall) folders_.resize(kKeptSmall);
  for (std::size_t index = kKeptLarge; index < folders_.size(); ++index) {
    if (folders_[index].bytes.size() > kSmallBytes) folders_[index] = {};
  }
  used_ = 0;
  by_folder_.erase(by_folder_.begin(), by_folder_.end());  // `clear` would free the table.
  likely_columns_ = std::move(likely_columns);
  plans_.clear();
  last_shape_ = nullptr;
}

FolderRows& EncodedRows::rows_for(const std::string& folder) {
  FolderRows*& rows = by_folder_[folder];
  if (rows == nullptr) {
    if (used_ == folders_.size()) folders_.emplace_back();
    rows = &folders_[used_++];
    rows->folder = folder;
    rows->bytes.clear();
    rows->records.clear();
    rows->ends.clear();
    rows->runs.clear();
  }
  return *rows;
}

const EncodedRows::Plan& EncodedRows::plan_for(const Shape* shape) {
  if (shape == last_shape_) return *last_plan_;
  const auto [entry, added] = plans_.try_emplace(shape);
  Plan& plan = entry->second;
  if (added && likely_columns_) plan = {likely_columns_, place(*shape, *likely_columns_)};
  if (!plan.columns || !plan.placement.unplaced.empty()) {
    plan = {std::make_shared<Columns>(shape->names().begin(), shape->names().end()), {true}};
    likely_columns_ = plan.columns;
  }
  last_shape_ = shape;
  last_plan_ = &plan;
  return plan;
}

std::string_view EncodedRows::add(FolderRows& rows, const Record& record, const Value& root,
                                  const Writer& writer) {
  static const Plan no_columns;
  const bool has_columns = writer.has_columns();
  if (has_columns && !is_row(root)) return kNotARow;
  const Plan& plan = has_columns ? plan_for(root.shape()) : no_columns;
  const std::string_view fault = writer.write(root, plan.placement, rows.bytes);
  if (!fault.empty()) return fault;
  rows.records.push_back(&record);
  rows.ends.push_back(rows.bytes.size());
  if (rows.runs.empty() || rows.runs.back().columns != plan.columns.get()) {
    rows.runs.push_back({0, plan.columns.get()});
  }
  rows.runs.back().end = rows.ends.size();
  return {};
}

}  // namespace headrace::local_fs
