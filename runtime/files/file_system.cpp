#include "runtime/files/file_system.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <cstdio>

#include "runtime/files/early_sync.h"
#include "runtime/files/permissions.h"

namespace headrace {

FileSystem& FileSystem::real() {
  static FileSystem instance;
  return instance;
}

OpenFile FileSystem::create(const Path& path, Access access) {
  const unsigned mode = access == Access::OwnerOnly ? 0600 : 0666;
  return {Descriptor::open(path, O_WRONLY | O_CREAT | O_EXCL, mode), path};
}

OpenFile FileSystem::reopen(const Path& path) {
  return {Descriptor::open(path, O_WRONLY | O_NOFOLLOW), path};
}

void FileSystem::write(const OpenFile& file, std::uint64_t offset, std::string_view bytes) {
  const int fd = file.descriptor.get();
  const std::uint64_t start = offset;
  while (!bytes.empty()) {
    const ssize_t written = ::pwrite(fd, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) throw_errno("write", file.path);
    bytes.remove_prefix(written);
    offset += written;
  }
  // Both only give the next sync a head start. Writing back in small steps here keeps the
  // background thread from taking a worker's core for milliseconds at a time.
  constexpr std::uint64_t kStep = 1 << 20;
  if (const std::uint64_t from = start / kStep, to = offset / kStep; from < to) {
    ::sync_file_range(fd, static_cast<off_t>(from * kStep), static_cast<off_t>((to - from) * kStep),
                      SYNC_FILE_RANGE_WRITE);
  }
  constexpr std::uint64_t kStretch = 16 << 20;
  if (start / kStretch < offset / kStretch) sync_early(file.path);
}

void FileSystem::truncate(const OpenFile& file, std::uint64_t length) {
  if (::ftruncate(file.descriptor.get(), static_cast<off_t>(length)) != 0) {
    throw_errno("truncate", file.path);
  }
}

void FileSystem::sync(const OpenFile& file) {
  errno = finish_early_sync(file.path);
  if (errno != 0 || ::fdatasync(file.descriptor.get()) != 0) throw_errno("sync", file.path);
}

void FileSystem::rename(const Path& from, const Path& to) {
  if (::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return;
  // NFS lacks the flag. There, looking first is the best that can be done.
  if (errno == EINVAL) {
    const bool taken = std::filesystem::exists(to);
    errno = EEXIST;
    if (!taken && ::rename(from.c_str(), to.c_str()) == 0) return;
  }
  throw_errno(fmt::format("rename {} to", from.native()), to);
}

void FileSystem::remove(const Path& path) {
  if (::unlink(path.c_str()) != 0 && errno != ENOENT) throw_errno("delete", path);
}

void FileSystem::make_folder(const Path& path, Access access) {
  if (::mkdir(path.c_str(), access == Access::OwnerOnly ? 0700 : 0777) != 0 && errno != EEXIST) {
    throw_errno("make the folder", path);
  }
}

void FileSystem::sync_folder(const Path& path) {
  if (::fsync(Descriptor::open(path, O_RDONLY | O_DIRECTORY).get()) != 0) throw_errno("sync", path);
}

void FileSystem::ensure_folder(const Path& path, Access access) {
  if (std::error_code ignored; std::filesystem::exists(path, ignored)) return;
  ensure_folder(path.parent_path(), Access::Shared);
  make_folder(path, access);
  sync_folder(path.parent_path());
}

void FileSystem::replace_file(const Path& path, std::string_view content, Access access) {
  const Path temporary = path.parent_path() / fmt::format(".{}.tmp", path.filename().native());
  remove(temporary);
  const OpenFile file = create(temporary, access);
  if (access == Access::Shared) take_over_permissions(temporary, path);
  write(file, 0, content);
  sync(file);
  if (::rename(temporary.c_str(), path.c_str()) != 0) throw_errno("replace", path);
  sync_folder(path.parent_path());
}

}  // namespace headrace
