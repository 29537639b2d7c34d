#include "runtime/state/state_store.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sqlite3.h>
#include <sys/file.h>
#include <xxhash.h>

#include <system_error>

#include "runtime/log.h"

namespace headrace {
namespace {

// SQLite checks its own structure, but would not notice a changed byte within a value.
std::int64_t checksum(std::string_view owner, std::string_view key, std::string_view value) {
  XXH64_hash_t hash = 0;
  for (const std::string_view part : {owner, key, value}) {
    hash = XXH3_64bits_withSeed(part.data(), part.size(), hash);
  }
  return static_cast<std::int64_t>(hash);
}

}  // namespace

DamagedState::DamagedState(const std::string& what)
    : std::runtime_error(fmt::format(
          "the saved state is damaged: {}. Restore it from a backup, or start over with "
          "`headrace run --fresh` or `headrace reset`",
          what)) {}

class StateStore::Statement {
 public:
  Statement(const StateStore& store, const char* sql) : store_(store) {
    store.check(sqlite3_prepare_v2(store.database_.get(), sql, -1, &handle_, nullptr));
  }
  Statement(const Statement&) = delete;
  Statement& operator=(const Statement&) = delete;
  ~Statement() { sqlite3_finalize(handle_); }

  // The values must outlive the steps.
  template <typename... Values>
  Statement& bind(const Values&... values) {
    sqlite3_reset(handle_);
    int index = 0;
    (bind_one(++index, values), ...);
    return *this;
  }

  bool step() {
    const int status = sqlite3_step(handle_);
    if (status != SQLITE_ROW && status != SQLITE_DONE) store_.check(status);
    return status == SQLITE_ROW;
  }

  std::string_view bytes(int column) const {
    const auto* data = static_cast<const char*>(sqlite3_column_blob(handle_, column));
    return {data, static_cast<std::size_t>(sqlite3_column_bytes(handle_, column))};
  }
  std::int64_t integer(int column) const { return sqlite3_column_int64(handle_, column); }

 private:
  void bind_one(int index, const std::string& value) {
    store_.check(sqlite3_bind_blob64(handle_, index, value.data(), value.size(), SQLITE_STATIC));
  }
  void bind_one(int index, std::int64_t value) {
    store_.check(sqlite3_bind_int64(handle_, index, value));
  }

  const StateStore& store_;
  sqlite3_stmt* handle_ = nullptr;
};

StateStore::StateStore(const std::filesystem::path& folder, FileSystem& files, bool may_discard)
    : file_(folder / "state.db"), database_(nullptr, sqlite3_close) {
  files.ensure_folder(folder, Access::OwnerOnly);
  lock_ = Descriptor::open(folder / "lock", O_RDWR | O_CREAT, 0600);
  if (::flock(lock_.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) throw_errno("lock", folder);
    throw std::runtime_error(
        fmt::format("the pipeline is already running: its state in {} is locked", folder.native()));
  }
  if (!std::filesystem::exists(file_)) create(files);
  try {
    connect(file_);
    verify();
  } catch (const DamagedState&) {
    if (!may_discard) throw;
    database_.reset();
    std::filesystem::rename(file_, folder / "state.db.damaged");
    log(Level::Warning, "state",
        "it was damaged and is set aside; files from earlier runs are not known, and stay");
    create(files);
    connect(file_);
  }
}

StateStore::~StateStore() = default;

// Built under another name, so that an empty or partial state.db is never our own doing.
void StateStore::create(FileSystem& files) {
  const std::filesystem::path draft = file_.native() + ".new";
  files.remove(draft);
  files.remove(file_.native() + "-journal");
  const OpenFile created = files.create(draft, Access::OwnerOnly);
  connect(draft);
  execute(
      fmt::format("PRAGMA journal_mode = OFF; PRAGMA user_version = {};"
                  "CREATE TABLE entries (owner BLOB, key BLOB, value BLOB, checksum INTEGER,"
                  "                      PRIMARY KEY (owner, key)) WITHOUT ROWID",
                  kFormatVersion));
  database_.reset();
  files.sync(created);
  files.rename(draft, file_);
  files.sync_folder(file_.parent_path());
}

void StateStore::connect(const std::filesystem::path& file) {
  sqlite3* handle = nullptr;
  const int status = sqlite3_open_v2(file.c_str(), &handle, SQLITE_OPEN_READWRITE, nullptr);
  database_.reset(handle);
  check(status);
  // With a write-ahead log, damage to the log would silently undo commits.
  execute("PRAGMA journal_mode = TRUNCATE; PRAGMA synchronous = FULL");
}

void StateStore::verify() const {
  Statement version(*this, "PRAGMA user_version");
  version.step();
  if (version.integer(0) > kFormatVersion) {
    throw std::runtime_error(fmt::format("{} has format version {}; it needs a newer Headrace",
                                         file_.native(), version.integer(0)));
  }
  Statement structure(*this, "PRAGMA quick_check(1)");
  if (version.integer(0) < 1 || !structure.step() || structure.bytes(0) != "ok") {
    throw DamagedState(fmt::format("{} is empty or torn", file_.native()));
  }
  Statement rows(*this, "SELECT owner, key, value, checksum FROM entries");
  while (rows.step()) {
    if (checksum(rows.bytes(0), rows.bytes(1), rows.bytes(2)) != rows.integer(3)) {
      throw DamagedState(fmt::format("an entry in {} fails its checksum", file_.native()));
    }
  }
}

void StateStore::check(int status) const {
  if (status == SQLITE_OK) return;
  const std::string what = fmt::format("{}: {}", file_.native(), sqlite3_errmsg(database_.get()));
  if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB || status == SQLITE_ERROR) {
    throw DamagedState(what);
  }
  throw std::system_error(status == SQLITE_FULL ? ENOSPC : EIO, std::generic_category(), what);
}

void StateStore::execute(const std::string& sql) const {
  check(sqlite3_exec(database_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

std::optional<std::string> StateStore::get(const std::string& owner, const std::string& key) const {
  Statement row(*this, "SELECT value FROM entries WHERE owner = ? AND key = ?");
  if (!row.bind(owner, key).step()) return std::nullopt;
  return std::string(row.bytes(0));
}

void StateStore::each(
    const std::string& owner,
    const std::function<void(std::string_view key, std::string_view value)>& visit) const {
  Statement rows(*this, "SELECT key, value FROM entries WHERE owner = ?");
  rows.bind(owner);
  while (rows.step()) visit(rows.bytes(0), rows.bytes(1));
}

std::vector<std::string> StateStore::owners() const {
  std::vector<std::string> result;
  Statement rows(*this, "SELECT DISTINCT owner FROM entries");
  while (rows.step()) result.emplace_back(rows.bytes(0));
  return result;
}

void StateStore::commit(const StateChanges& changes) {
  if (changes.empty()) return;
  Statement put(*this, "INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)");
  Statement erase(*this, "DELETE FROM entries WHERE owner = ? AND key = ?");
  execute("BEGIN IMMEDIATE");
  try {
    for (const auto& [name, value] : changes) {
      const auto& [owner, key] = name;
      if (value) {
        put.bind(owner, key, *value, checksum(owner, key, *value)).step();
      } else {
        erase.bind(owner, key).step();
      }
    }
    execute("COMMIT");
  } catch (...) {
    sqlite3_exec(database_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

}  // namespace headrace
