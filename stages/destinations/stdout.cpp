#include <absl/container/flat_hash_map.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <climits>

#include "runtime/stage/catalogue.h"
#include "runtime/stage/format_settings.h"

namespace headrace {
namespace {

// How much standard output takes without blocking, once it is ready.
std::size_t room_in_output() {
  const int capacity = ::fcntl(STDOUT_FILENO, F_GETPIPE_SZ);
  int used = 0;
  if (capacity < 0 || ::ioctl(STDOUT_FILENO, FIONREAD, &used) != 0) return SSIZE_MAX;
  return std::max((capacity - used) / 2, PIPE_BUF);
}

class Stdout final : public Destination {
 public:
  static constexpr StageInfo kInfo{
      .type = "stdout",
      .summary = "Writes records to standard output, for a shell pipe.",
      .example = "format: csv"};

  explicit Stdout(Settings& settings)
      : writer_(writer_setting(settings)), compression_(compression_setting(settings)) {
    traits.delivery = Delivery::AtLeastOnce;
    traits.delivery_reason = "what was printed cannot be taken back";
    // There is only one header, so whether a record fits it shows only in its turn.
    traits.may_refuse = writer_->has_columns();
  }

  void open(const Opening& opening) override { environment_ = &opening.environment; }

  void prepare(Work& work) const override {
    Buffer& bytes = work.scratch<Encoded>().bytes;
    bytes.clear();
    if (writer_->has_columns()) return;
    for (const Record& record : work.records()) encode(record, {}, work);
  }

  void write(Work& work) override {
    if (writer_->has_columns()) encode_rows(work);
    std::string_view bytes = work.scratch<Encoded>().bytes.view();
    if (compression_ != Compression::None && !bytes.empty()) {
      compressed_.clear();
      compress(compression_, bytes, compressed_);
      bytes = compressed_.view();
    }
    print(bytes);
  }

  // It may be a file, and the origin is about to move on. For a pipe this fails, and does no harm.
  void sync(StateWriter& /*state*/, bool /*finishing*/) override {
    if (std::exchange(is_unsynced_, false) && ::fdatasync(STDOUT_FILENO) != 0 && errno != EINVAL &&
        errno != EROFS)
      throw_errno("sync", "stdout");
  }

 private:
  struct Encoded : Scratch {
    Buffer bytes;
  };

  void encode(const Record& record, const Placement& placement, Work& work) const {
    const std::string_view fault =
        writer_->write(record.root, placement, work.scratch<Encoded>().bytes);
    if (!fault.empty()) work.reject(record, "OUTPUT_FORMAT", std::string(fault));
  }

  void encode_rows(Work& work) {
    absl::flat_hash_map<const Shape*, Placement> placements;
    for (const Record& record : work.records()) {
      if (!is_row(record.root)) {
        work.reject(record, "OUTPUT_FORMAT", std::string(kNotARow));
        continue;
      }
      const Shape* shape = record.root.shape();
      if (columns_.empty()) {
        columns_.assign(shape->names().begin(), shape->names().end());
        writer_->write_header(columns_, work.scratch<Encoded>().bytes);
      }
      const auto [entry, is_new] = placements.try_emplace(shape);
      if (is_new) entry->second = place(*shape, columns_);
      if (entry->second.unplaced.empty()) {
        encode(record, entry->second, work);
      } else {
        work.reject(record, "OUTPUT_FORMAT",
                    fmt::format("the field '{}' is not in the header, which the first record gave",
                                entry->second.unplaced[0]));
      }
    }
  }

  void print(std::string_view bytes) {
    constexpr int kGrace = 2000;  // Milliseconds.
    while (!bytes.empty()) {
      pollfd output{STDOUT_FILENO, POLLOUT, 0};
      const bool must_stop = environment_->stop_requested();
      const int ready = ::poll(&output, 1, kGrace);
      if (ready == 0 && must_stop) throw Interrupted("nothing reads standard output");
      if (ready <= 0) continue;
      const ssize_t done =
          ::write(STDOUT_FILENO, bytes.data(), std::min(bytes.size(), room_in_output()));
      if (done < 0 && errno == EPIPE) throw Interrupted("standard output was closed");
      if (done < 0 && errno != EINTR && errno != EAGAIN) throw_errno("write", "stdout");
      bytes.remove_prefix(std::max<ssize_t>(done, 0));
      is_unsynced_ = true;
    }
  }

  std::shared_ptr<const Writer> writer_;
  Compression compression_;
  const Environment* environment_ = nullptr;
  Columns columns_;
  Buffer compressed_;
  bool is_unsynced_ = false;
};

const Registered<Stdout> kStdout;

}  // namespace
}  // namespace headrace
