#include "stages/origins/directory/partition_filter.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/log.h"
#include "stages/origins/directory/partition_fields.h"

namespace headrace::source {

PartitionFilter::PartitionFilter(Expression condition)
    : condition_(std::move(condition)), fields_(condition_.fields_read()) {}

std::optional<PartitionFilter> PartitionFilter::from_setting(Settings& settings) {
  constexpr const char* kKey = "partition_filter";
  PartitionFilter filter(settings.condition(
      {.key = kKey,
       .help = "Opens only the `name=value` folders for which this is true, such as "
               "`${record.year == 2024}`. It sees their fields, and no others.",
       .fallback = ""}));
  if (!settings.given(kKey)) return std::nullopt;
  const auto is_plain = [](const FieldPath& field) {
    return field.depth() == 1 && field.name() != nullptr;
  };
  if (!std::ranges::all_of(filter.fields_, is_plain) ||
      (filter.fields_.empty() && filter.condition_.uses_record())) {
    settings.problem(kKey, "the filter must name the fields of folders, as `record.year` does",
                     "A `filter` stage can look at anything else.");
  }
  return filter;
}

const FieldPath* PartitionFilter::first_missing(const Value& values) const {
  const auto found = std::ranges::find_if(
      fields_, [&](const FieldPath& field) { return field.find(values) == nullptr; });
  return found == fields_.end() ? nullptr : &*found;
}

FolderScanner::Verdict PartitionFilter::judge(const std::string& folder) {
  thread_local Batch batch;
  batch.reset();
  const Record record{partition_values(hive::parse_path(folder), batch.memory)};
  if (first_missing(record.root) != nullptr) return FolderScanner::Verdict::Undecided;
  has_decided_ = true;
  Evaluation evaluation(batch);
  evaluation.start(record);
  const bool matches = condition_.evaluate_condition(evaluation);
  if (evaluation.failed()) {
    throw std::runtime_error(
        fmt::format("`partition_filter` fails for the folder {}: {}", folder, evaluation.error));
  }
  return matches ? FolderScanner::Verdict::Take : FolderScanner::Verdict::Skip;
}

void PartitionFilter::report_undecided(const std::filesystem::path& file,
                                       const std::filesystem::path& root,
                                       const std::string& stage) {
  if (has_warned_) return;
  Memory memory;
  const Value values = partition_values(
      hive::parse_path(file.parent_path().lexically_relative(root).native()), memory);
  const std::string& field = first_missing(values)->text();
  if (!has_decided_) {
    const auto names = values.shape()->names();
    throw std::runtime_error(fmt::format(
        "`partition_filter` names {}, which is not a partition field: the folders of {} give {}. A "
        "`filter` stage can look at the fields within files",
        field, file.native(), names.empty() ? "none" : fmt::to_string(fmt::join(names, ", "))));
  }
  has_warned_ = true;
  log(Level::Warning, stage,
      fmt::format("files with no folder for {} are not read, such as {}", field, file.native()));
}

}  // namespace headrace::source
