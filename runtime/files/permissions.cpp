#include "runtime/files/permissions.h"

#include <sys/stat.h>

#include "runtime/files/descriptor.h"

namespace headrace {

void take_over_permissions(const std::filesystem::path& file, const std::filesystem::path& old) {
  struct stat status{};
  if (::stat(old.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return;
  const bool has_group = ::chown(file.c_str(), static_cast<uid_t>(-1), status.st_gid) == 0;
  // A file system that refuses this, as FAT does, gives all its files the same permissions.
  if (::chmod(file.c_str(), status.st_mode & (has_group ? 0777 : 0707)) != 0 && errno != EPERM &&
      errno != ENOTSUP)
    throw_errno("set the permissions of", file);
}

}  // namespace headrace
