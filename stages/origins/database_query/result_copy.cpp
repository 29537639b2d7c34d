#include "stages/origins/database_query/result_copy.h"

#include "record/text.h"
#include "runtime/stage/holder.h"

namespace headrace::database {

ResultCopy::ResultCopy(const Environment& environment, std::vector<Column> columns)
    : files_(*environment.files), columns_(std::move(columns)) {
  path_ = writer_.emplace(files_, environment.state_folder / Holder::kFolder).path();
}

ResultCopy::ResultCopy(const Environment& environment, const Json& saved)
    : files_(*environment.files),
      run_(std::make_unique<FileRun>(environment.state_folder / Holder::kFolder, saved)),
      was_saved_(true) {
  path_ = run_->path();
  for (const Json& name : saved.at("columns")) columns_.push_back({name});
}

ResultCopy::~ResultCopy() {
  run_.reset();
  std::error_code left_to_the_next_run;
  if (!was_saved_) std::filesystem::remove(path_, left_to_the_next_run);
}

bool ResultCopy::fill_from(Rows& rows) {
  row_.truncate(0);
  if (rows.next(row_)) {
    writer_->add({.payload = row_.view()});
    return true;
  }
  run_ = writer_->finish(0);
  writer_.reset();
  return false;
}

void ResultCopy::next(Buffer& out) {
  out.append(run_->front()->payload);
  run_->pop();
}

Json ResultCopy::save() {
  if (run_->sync(files_)) files_.sync_folder(path_.parent_path());
  was_saved_ = true;
  Json saved = run_->position();
  for (const Column& column : columns_) saved["columns"].push_back(text::make_valid(column.name));
  return saved;
}

}  // namespace headrace::database
