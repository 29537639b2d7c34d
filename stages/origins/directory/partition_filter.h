#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "runtime/settings/settings.h"
#include "stages/origins/source/folder_scanner.h"

namespace headrace::source {

// Decides from the names of a table's folders which of them to open.
class PartitionFilter {
 public:
  // Declares and reads `partition_filter`.
  static std::optional<PartitionFilter> from_setting(Settings& settings);

  // It decides at the first folder whose path gives every field that it names. Throws if the
  // condition fails there.
  FolderScanner::Verdict judge(const std::string& folder);
  // For a file whose folders lack one of those fields. That is a stray file if other folders have
  // them, and is warned of once. If none has, the filter is wrong, and this throws.
  void report_undecided(const std::filesystem::path& file, const std::filesystem::path& root,
                        const std::string& stage);

 private:
  explicit PartitionFilter(Expression condition);
  const FieldPath* first_missing(const Value& values) const;

  Expression condition_;
  std::vector<FieldPath> fields_;
  bool has_decided_ = false;
  bool has_warned_ = false;
};

}  // namespace headrace::source
