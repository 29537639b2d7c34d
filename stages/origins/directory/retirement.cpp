#include "stages/origins/directory/retirement.h"

#include <fcntl.h>
#include <fmt/format.h>

namespace headrace::source {
namespace {

namespace fs = std::filesystem;

void move_without_replacing(const fs::path& from, const fs::path& wanted, FileSystem& files) {
  fs::path to = wanted;
  for (int number = 2; fs::exists(to); ++number) {
    to.replace_filename(
        fmt::format("{}-{}{}", wanted.stem().native(), number, wanted.extension().native()));
  }
  files.rename(from, to);
  files.sync_folder(to.parent_path());
}

void archive(const fs::path& path, const fs::path& archive_as, FileSystem& files) {
  files.ensure_folder(archive_as.parent_path(), Access::Shared);
  try {
    move_without_replacing(path, archive_as, files);
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::cross_device_link) throw;
    const fs::path copy = archive_as.parent_path() / fmt::format(".{}", path.filename().native());
    files.remove(copy);
    fs::copy_file(path, copy);
    files.sync({Descriptor::open(copy, O_RDONLY), copy});
    move_without_replacing(copy, archive_as, files);
    files.remove(path);
  }
}

}  // namespace

void retire(const FoundFile& file, const fs::path& archive_as, FileSystem& files) {
  if (status_of(file.path) != file.status) return;
  if (archive_as.empty()) {
    files.remove(file.path);
  } else {
    archive(file.path, archive_as, files);
  }
  files.sync_folder(fs::path(file.path).parent_path());
}

}  // namespace headrace::source
