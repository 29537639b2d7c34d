#pragma once

#include <gtest/gtest.h>
#include <sys/types.h>

#include <array>
#include <functional>
#include <map>
#include <utility>

#include "runtime/files/file_system.h"
#include "tests/support/files.h"

namespace headrace::test {

enum class Fault : std::uint8_t {
  None,
  Error,     // One operation fails.
  Crash,     // So do all after it.
  PowerCut,  // And all that was not synced is undone.
};

// For a suite whose parameter is the fault.
inline std::string fault_name(const ::testing::TestParamInfo<Fault>& fault) {
  return std::array{"None", "Error", "Crash", "PowerCut"}.at(std::to_underlying(fault.param));
}

// Real files, on which the operation with a given number fails. While it lives, SQLite's writes
// and syncs are operations too. A sync only marks things as durable, which keeps sweeps quick.
// For one thread at a time.
class FaultyDisk final : public FileSystem {
 public:
  // Operations count from 0.
  explicit FaultyDisk(Fault fault = Fault::None, int failing = 0);
  FaultyDisk(const FaultyDisk&) = delete;
  FaultyDisk& operator=(const FaultyDisk&) = delete;
  // After a power cut, leaves only what was durable.
  ~FaultyDisk() override;

  // The operation that failed, or nothing if the run had too few.
  const std::string& failed() const { return failed_; }

  OpenFile create(const Path& path, Access access) override;
  void write(const OpenFile& file, std::uint64_t offset, std::string_view bytes) override;
  void truncate(const OpenFile& file, std::uint64_t length) override;
  void sync(const OpenFile& file) override;
  void rename(const Path& from, const Path& to) override;
  void remove(const Path& path) override;
  void make_folder(const Path& path, Access access) override;
  void sync_folder(const Path& path) override;

 private:
  friend struct SqliteShim;

  struct Unsynced {
    Descriptor file;  // Follows it through renames.
    std::string durable_content;
  };
  struct NameChange {
    Path folder;  // Whose sync makes it durable.
    std::function<void()> undo;
  };

  bool fails(std::string_view operation, const Path& path);
  void step(std::string_view operation, const Path& path);
  void before_change(const Path& path);
  void after_sync(const Path& path);

  Fault fault_;
  int left_;
  std::string failed_;
  std::map<ino_t, Unsynced> unsynced_;
  std::vector<NameChange> name_changes_;
  TempFolder removed_;
  int removals_ = 0;
};

}  // namespace headrace::test
