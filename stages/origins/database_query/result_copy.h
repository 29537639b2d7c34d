#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "database/connection.h"
#include "runtime/holding/file_run.h"
#include "runtime/stage/stage.h"

namespace headrace::database {

// A query's whole result in the state folder. No database can give the same result twice, so this
// is what lets a run that is cut short go on with the rows that it began with.
class ResultCopy {
 public:
  // An empty one, to be filled.
  ResultCopy(const Environment& environment, std::vector<Column> columns);
  // From what `save` gave.
  ResultCopy(const Environment& environment, const Json& saved);
  ResultCopy(const ResultCopy&) = delete;
  ResultCopy& operator=(const ResultCopy&) = delete;
  // Deletes the file, unless it was saved.
  ~ResultCopy();

  const std::vector<Column>& columns() const { return columns_; }
  const std::filesystem::path& path() const { return path_; }

  // Copies one row. False once there is none left, and the copy can be read.
  bool fill_from(Rows& rows);
  bool has_next() const { return run_->front() != nullptr; }
  void next(Buffer& out);
  // While it has rows left. It makes the file durable.
  Json save();

 private:
  FileSystem& files_;
  std::vector<Column> columns_;
  std::filesystem::path path_;
  std::optional<FileRun::Writer> writer_;
  std::unique_ptr<FileRun> run_;
  Buffer row_;
  bool was_saved_ = false;
};

}  // namespace headrace::database
