#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "runtime/files/descriptor.h"

namespace headrace {

struct OpenFile {
  Descriptor descriptor;
  std::filesystem::path path;
};

enum class Access : std::uint8_t { Shared, OwnerOnly };

// Every change that a run makes to files goes through here, so that tests can fail or undo each.
// Nothing is durable until the file, or for a name its folder, is synced. Failures throw
// `std::system_error`.
class FileSystem {
 public:
  using Path = std::filesystem::path;

  virtual ~FileSystem() = default;
  static FileSystem& real();

  // The file must be new.
  virtual OpenFile create(const Path& path, Access access);
  virtual void write(const OpenFile& file, std::uint64_t offset, std::string_view bytes);
  virtual void truncate(const OpenFile& file, std::uint64_t length);
  virtual void sync(const OpenFile& file);
  // Fails with `file_exists` rather than replace anything.
  virtual void rename(const Path& from, const Path& to);
  virtual void remove(const Path& path);
  virtual void make_folder(const Path& path, Access access);
  virtual void sync_folder(const Path& path);

  static OpenFile reopen(const Path& path);
  // Makes the folder and any missing parents, durably. `access` is for the folder itself.
  void ensure_folder(const Path& path, Access access);
  // Makes or replaces a small file atomically and durably.
  void replace_file(const Path& path, std::string_view content, Access access);
};

}  // namespace headrace
