#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>

#include "runtime/settings/settings.h"
#include "stages/destinations/local_fs/encoded_rows.h"
#include "stages/destinations/local_fs/partitioner.h"

namespace headrace::local_fs {

// Finds the folder below the root for each record of one batch. Values from the record are escaped
// as Hive does, so that they can neither leave the root nor hide a folder.
class FolderFinder {
 public:
  FolderFinder(const FolderTemplate& path, Partitioner& partitioner, EncodedRows& encoded,
               Evaluation& evaluation)
      : path_(path),
        partitioner_(partitioner),
        encoded_(encoded),
        evaluation_(evaluation),
        has_one_folder_(path.parts.empty() && !partitioner.has_keys()) {}

  // Null if the evaluation has failed.
  FolderRows* rows_for(const Record& record) {
    return has_one_folder_ && last_ != nullptr ? last_ : look_up(record);
  }

 private:
  FolderRows* look_up(const Record& record);
  void name_folder();

  const FolderTemplate& path_;
  Partitioner& partitioner_;
  EncodedRows& encoded_;
  Evaluation& evaluation_;
  bool has_one_folder_;

  std::string folder_;
  FolderRows* last_ = nullptr;
  absl::flat_hash_map<std::string_view, FolderRows*> by_signature_;
};

}  // namespace headrace::local_fs
