#include "stages/destinations/local_fs/folder_names.h"

#include <fmt/format.h>

#include <climits>

namespace headrace::local_fs {
namespace {

constexpr std::size_t kMaxFolderBytes = 2048;

void append_escaped(std::string_view value, std::string& out) {
  if (value.empty()) out += "__HIVE_DEFAULT_PARTITION__";
  for (const char c : value) {
    const auto byte = static_cast<unsigned char>(c);
    const bool starts_name = out.empty() || out.back() == '/' || out.back() == '.';
    if (byte < 0x20 || std::string_view("\"#%'*/:=?\\\x7F{[]^").find(c) != std::string_view::npos ||
        (c == '.' && starts_name)) {
      out += fmt::format("%{:02X}", byte);
    } else {
      out += c;
    }
  }
}

bool fits_file_system(std::string_view folder) {
  for (std::size_t start = 0; start + NAME_MAX < folder.size();) {
    const std::size_t end = std::min(folder.find('/', start), folder.size());
    if (end - start > NAME_MAX) return false;
    start = end + 1;
  }
  return folder.size() <= kMaxFolderBytes;
}

}  // namespace

void name_folder(const FolderTemplate& path, Evaluation& evaluation, std::string& folder) {
  folder = path.lead;
  for (const Expression& part : path.parts) {
    const std::string_view text = part.evaluate_text(evaluation);
    if (evaluation.failed()) return;
    if (part.uses_record()) {
      append_escaped(text, folder);
    } else {
      folder += text;
    }
  }
  folder.erase(0, folder.find_first_not_of('/'));
  if (!fits_file_system(folder)) {
    evaluation.fail(
        fmt::format("a folder's name would be longer than {} bytes, or its path than {}", NAME_MAX,
                    kMaxFolderBytes));
  }
}

}  // namespace headrace::local_fs
