#include "database/spool.h"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "runtime/files/descriptor.h"

namespace headrace::database {
namespace {

constexpr std::size_t kBlockBytes = std::size_t{256} << 10;

class SpooledRows final : public Rows {
 public:
  explicit SpooledRows(Rows& rows) {
    columns = rows.columns;
    // The last block stays in memory, so a small result needs no file.
    while (rows.next(last_block_)) {
      if (last_block_.size() < kBlockBytes) continue;
      if (!file_.is_open()) open_file();
      if (!(file_ << last_block_.view()).flush()) throw_errno("write to", path_);
      last_block_.clear();
    }
    if (file_.is_open()) file_.seekg(0);
    rest_ = last_block_.view();
  }

  bool next(Buffer& out) override {
    if (file_.is_open() && std::getline(file_, line_)) {
      out.append(line_);
      out.append('\n');
      return true;
    }
    if (file_.bad()) throw_errno("read", path_);
    const std::string_view row = rest_.substr(0, rest_.find('\n') + 1);
    out.append(row);
    rest_.remove_prefix(row.size());
    return !row.empty();
  }

 private:
  void open_file() {
    path_ = std::filesystem::temp_directory_path() / "headrace-rows-XXXXXX";
    const Descriptor made(::mkstemp(path_.data()));
    if (made.get() < 0) throw_errno("create", path_);
    file_.open(path_, std::ios::in | std::ios::out | std::ios::binary);
    ::unlink(path_.c_str());
  }

  std::string path_;
  std::fstream file_;
  std::string line_;
  Buffer last_block_;
  std::string_view rest_;
};

}  // namespace

std::unique_ptr<Rows> spooled(std::unique_ptr<Rows> rows) {
  return std::make_unique<SpooledRows>(*rows);
}

}  // namespace headrace::database
