#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "formats/writer.h"
#include "runtime/stage/work.h"

namespace headrace::local_fs {

using SharedColumns = std::shared_ptr<const Columns>;

// The records of one batch that go to one folder, already serialised.
struct FolderRows {
  // Rows up to `end` that were serialised for these columns; null if the format has none.
  struct Run {
    std::size_t end;
    const Columns* columns;  // A plan keeps them. Threads would fight over a shared count.
  };

  std::string folder;
  Buffer bytes;
  std::vector<const Record*> records;
  std::vector<std::size_t> ends;  // Of each row, in `bytes`.
  std::vector<Run> runs;

  std::size_t start_of(std::size_t row) const { return row == 0 ? 0 : ends[row - 1]; }
};

// Serialises a batch ahead of its turn. Which columns the file will have by then is not known, so
// it guesses: the columns last seen, or else the record's own.
class EncodedRows : public Scratch {
 public:
  void start(SharedColumns likely_columns);
  FolderRows& rows_for(const std::string& folder);
  // Returns why the record cannot be written, or nothing. `root` is what the file holds of it.
  std::string_view add(FolderRows& rows, const Record& record, const Value& root,
                       const Writer& writer);

  std::size_t folder_count() const { return used_; }
  const FolderRows& folder(std::size_t index) const { return folders_[index]; }

 private:
  struct Plan {
    SharedColumns columns;
    Placement placement;
  };
  const Plan& plan_for(const Shape* shape);

  std::deque<FolderRows> folders_;
  std::size_t used_ = 0;
  absl::flat_hash_map<std::string, FolderRows*> by_folder_;

  SharedColumns likely_columns_;
  absl::flat_hash_map<const Shape*, Plan> plans_;
  const Shape* last_shape_ = nullptr;
  const Plan* last_plan_ = nullptr;
};

}  // namespace headrace::local_fs
