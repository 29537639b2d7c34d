#include "tests/support/faulty_disk.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

namespace headrace::test {
namespace {

ino_t inode_of(const fs::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) throw_errno("look at", path);
  return status.st_ino;
}

}  // namespace

// SQLite's own file layer, with writes, truncations and syncs diverted.
struct SqliteShim {
  struct Opened {
    fs::path path;
    const sqlite3_io_methods* real;
    sqlite3_io_methods diverted;
  };

  static inline FaultyDisk* disk = nullptr;
  static inline sqlite3_vfs* real = nullptr;
  static inline sqlite3_vfs vfs{};
  static inline std::map<sqlite3_file*, Opened> opened;

  static void install(FaultyDisk* owner) {
    disk = owner;
    real = sqlite3_vfs_find(nullptr);
    vfs = *real;
    vfs.zName = "faulty";
    vfs.xOpen = open;
    sqlite3_vfs_register(&vfs, 1);
  }

  static void uninstall() {
    sqlite3_vfs_unregister(&vfs);
    sqlite3_vfs_register(real, 1);
    opened.clear();
  }

  static int open(sqlite3_vfs* /*vfs*/, const char* name, sqlite3_file* file, int flags, int* out) {
    const int status = real->xOpen(real, name, file, flags, out);
    if (status != SQLITE_OK || name == nullptr) return status;
    Opened& entry = opened[file] = {name, file->pMethods, *file->pMethods};
    entry.diverted.xWrite = write;
    entry.diverted.xTruncate = truncate;
    entry.diverted.xSync = sync;
    file->pMethods = &entry.diverted;
    return status;
  }

  static int write(sqlite3_file* file, const void* bytes, int size, sqlite3_int64 offset) {
    const Opened& entry = opened.at(file);
    if (disk->fails("write", entry.path)) return SQLITE_IOERR_WRITE;
    disk->before_change(entry.path);
    return entry.real->xWrite(file, bytes, size, offset);
  }

  static int truncate(sqlite3_file* file, sqlite3_int64 size) {
    const Opened& entry = opened.at(file);
    if (disk->fails("truncate", entry.path)) return SQLITE_IOERR_TRUNCATE;
    disk->before_change(entry.path);
    return entry.real->xTruncate(file, size);
  }

  static int sync(sqlite3_file* file, int /*flags*/) {
    const Opened& entry = opened.at(file);
    if (disk->fails("sync", entry.path)) return SQLITE_IOERR_FSYNC;
    disk->after_sync(entry.path);
    return SQLITE_OK;
  }
};

FaultyDisk::FaultyDisk(Fault fault, int failing) : fault_(fault), left_(failing) {
  SqliteShim::install(this);
}

FaultyDisk::~FaultyDisk() {
  SqliteShim::uninstall();
  if (fault_ != Fault::PowerCut) return;
  for (const auto& [inode, unsynced] : unsynced_) {
    const std::string& content = unsynced.durable_content;
    EXPECT_EQ(::ftruncate(unsynced.file.get(), 0), 0);
    EXPECT_EQ(::pwrite(unsynced.file.get(), content.data(), content.size(), 0),
              std::ssize(content));
  }
  for (; !name_changes_.empty(); name_changes_.pop_back()) name_changes_.back().undo();
}

bool FaultyDisk::fails(std::string_view operation, const Path& path) {
  if (fault_ == Fault::None) return false;
  if (!failed_.empty()) return fault_ != Fault::Error;
  if (left_-- > 0) return false;
  failed_ = fmt::format("{} {}", operation, path.native());
  return true;
}

void FaultyDisk::step(std::string_view operation, const Path& path) {
  if (!fails(operation, path)) return;
  errno = EIO;
  throw_errno(operation, path);
}

void FaultyDisk::before_change(const Path& path) {
  if (fault_ != Fault::PowerCut || unsynced_.contains(inode_of(path))) return;
  unsynced_[inode_of(path)] = {Descriptor::open(path, O_WRONLY), read_text(path)};
}

void FaultyDisk::after_sync(const Path& path) { unsynced_.erase(inode_of(path)); }

OpenFile FaultyDisk::create(const Path& path, Access access) {
  step("create", path);
  OpenFile file = FileSystem::create(path, access);
  name_changes_.push_back({path.parent_path(), [path] { fs::remove(path); }});
  return file;
}

void FaultyDisk::write(const OpenFile& file, std::uint64_t offset, std::string_view bytes) {
  before_change(file.path);
  // The write that fails gets halfway.
  if (failed_.empty()) FileSystem::write(file, offset, bytes.substr(0, bytes.size() / 2));
  step("write", file.path);
  FileSystem::write(file, offset, bytes);
}

void FaultyDisk::truncate(const OpenFile& file, std::uint64_t length) {
  step("truncate", file.path);
  before_change(file.path);
  FileSystem::truncate(file, length);
}

void FaultyDisk::sync(const OpenFile& file) {
  step("sync", file.path);
  after_sync(file.path);
}

void FaultyDisk::rename(const Path& from, const Path& to) {
  step("rename", from);
  FileSystem::rename(from, to);
  name_changes_.push_back({to.parent_path(), [from, to] { fs::rename(to, from); }});
}

void FaultyDisk::remove(const Path& path) {
  step("delete", path);
  if (!fs::exists(path)) return;
  const Path kept = removed_ / std::to_string(++removals_);
  fs::rename(path, kept);
  name_changes_.push_back({path.parent_path(), [path, kept] { fs::rename(kept, path); }});
}

void FaultyDisk::make_folder(const Path& path, Access access) {
  step("make the folder", path);
  FileSystem::make_folder(path, access);
  name_changes_.push_back({path.parent_path(), [path] { fs::remove_all(path); }});
}

void FaultyDisk::sync_folder(const Path& path) {
  step("sync", path);
  std::erase_if(name_changes_, [&](const NameChange& change) { return change.folder == path; });
}

}  // namespace headrace::test
