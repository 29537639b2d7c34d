#include "stages/origins/source/file_status.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "runtime/files/descriptor.h"

namespace headrace::source {
namespace {

constexpr unsigned kWanted = STATX_BASIC_STATS | STATX_BTIME;

std::int64_t nanoseconds(const statx_timestamp& time) {
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

FileStatus convert(const struct statx& found) {
  const bool has_birth = (found.stx_mask & STATX_BTIME) != 0;
  return {{found.stx_ino, has_birth ? nanoseconds(found.stx_btime) : 0},
          found.stx_size,
          nanoseconds(found.stx_mtime),
          nanoseconds(found.stx_ctime)};
}

}  // namespace

std::optional<FileStatus> status_of(const std::string& path) {
  struct statx found{};
  if (::statx(AT_FDCWD, path.c_str(), 0, kWanted, &found) != 0) {
    if (errno == ENOENT || errno == ENOTDIR || errno == ELOOP) return std::nullopt;
    throw_errno("look at", path);
  }
  return S_ISREG(found.stx_mode) ? std::optional(convert(found)) : std::nullopt;
}

FileStatus status_of(int descriptor, const std::string& path) {
  struct statx found{};
  if (::statx(descriptor, "", AT_EMPTY_PATH, kWanted, &found) != 0) throw_errno("look at", path);
  return convert(found);
}

}  // namespace headrace::source
