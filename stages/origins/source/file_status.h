#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace headrace::source {

// Follows a file through renames. The time of birth tells a reused inode from the old file.
struct Identity {
  std::uint64_t inode = 0;
  std::int64_t born = 0;

  auto operator<=>(const Identity&) const = default;
};

// Times are in nanoseconds since 1970.
struct FileStatus {
  Identity identity;
  std::uint64_t size = 0;
  std::int64_t modified = 0;
  std::int64_t changed = 0;  // Unlike `modified`, no program can set it back.

  bool operator==(const FileStatus&) const = default;
};

// Nothing unless it is a regular file, or a link to one.
std::optional<FileStatus> status_of(const std::string& path);
FileStatus status_of(int descriptor, const std::string& path);

struct FoundFile {
  std::string path;
  FileStatus status;
};

}  // namespace headrace::source
