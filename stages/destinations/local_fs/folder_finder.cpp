#include "stages/destinations/local_fs/folder_finder.h"

#include <fmt/format.h>

#include <climits>

#include "runtime/files/hive_names.h"

namespace headrace::local_fs {
namespace {

constexpr std::size_t kMaxFolderBytes = 2048;

bool fits_file_system(std::string_view folder) {
  for (std::size_t start = 0; start + NAME_MAX < folder.size();) {
    const std::size_t end = std::min(folder.find('/', start), folder.size());
    if (end - start > NAME_MAX) return false;
    start = end + 1;
  }
  return folder.size() <= kMaxFolderBytes;
}

// `directory`, like Hive and Spark, passes over a folder whose name starts with `_`.
void append_value(std::string_view value, std::string& folder) {
  const std::size_t start = folder.size();
  const bool would_hide = value.starts_with('_') && (folder.empty() || folder.ends_with('/'));
  hive::append_escaped(value, folder);
  if (would_hide && folder[start] == '_') folder.replace(start, 1, "%5F");
}

}  // namespace

FolderRows* FolderFinder::look_up(const Record& record) {
  const std::optional<std::string_view> signature =
      path_.parts.empty() ? partitioner_.signature(record.root) : std::nullopt;
  if (signature) {
    if (const auto known = by_signature_.find(*signature); known != by_signature_.end())
      return known->second;
  }
  evaluation_.start(record);
  name_folder();
  if (evaluation_.failed()) return nullptr;
  if (last_ == nullptr || last_->folder != folder_) last_ = &encoded_.rows_for(folder_);
  if (signature) by_signature_[evaluation_.batch.memory.arena.copy(*signature)] = last_;
  return last_;
}

void FolderFinder::name_folder() {
  folder_ = path_.lead;
  for (const Expression& part : path_.parts) {
    const std::string_view text = part.evaluate_text(evaluation_);
    if (evaluation_.failed()) return;
    if (part.uses_record()) {
      append_value(text, folder_);
    } else {
      folder_ += text;
    }
  }
  partitioner_.append_folders(evaluation_, folder_);
  folder_.erase(0, folder_.find_first_not_of('/'));
  if (!fits_file_system(folder_)) {
    evaluation_.fail(
        fmt::format("a folder's name would be longer than {} bytes, or its path than {}", NAME_MAX,
                    kMaxFolderBytes));
  }
}

}  // namespace headrace::local_fs
