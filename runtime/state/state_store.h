#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "runtime/files/file_system.h"

struct sqlite3;

namespace headrace {

// The state, or a file that it names, is not as it was left.
class DamagedState : public std::runtime_error {
 public:
  explicit DamagedState(const std::string& what);
};

// By owner and key. No value means that the key is erased.
using StateChanges = std::map<std::pair<std::string, std::string>, std::optional<std::string>>;

// What a pipeline remembers between runs: bytes by owner and key, in one SQLite file. Holds the
// state folder's lock while it lives. One thread at a time.
class StateStore {
 public:
  static constexpr int kFormatVersion = 1;

  // Throws `DamagedState`, unless `may_discard`: then a damaged file is set aside.
  StateStore(const std::filesystem::path& folder, FileSystem& files, bool may_discard);
  ~StateStore();

  std::optional<std::string> get(const std::string& owner, const std::string& key) const;
  void each(const std::string& owner,
            const std::function<void(std::string_view key, std::string_view value)>& visit) const;
  std::vector<std::string> owners() const;

  // All or nothing, and durable on return.
  void commit(const StateChanges& changes);

 private:
  class Statement;

  void connect(const std::filesystem::path& file);
  void create(FileSystem& files);
  void verify() const;
  void execute(const std::string& sql) const;
  void check(int status) const;

  std::filesystem::path file_;
  Descriptor lock_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
};

}  // namespace headrace
