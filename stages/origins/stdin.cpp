#include <fcntl.h>
#include <poll.h>

#include <array>

#include "runtime/log.h"
#include "runtime/stage/catalogue.h"
#include "runtime/stage/format_settings.h"
#include "stages/origins/source/source_reader.h"

namespace headrace::source {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr const char* kName = "stdin";

class StandardInput final : public StreamedBytes {
 public:
  bool has_ended() const override { return has_ended_; }
  Clock::time_point last_heard() const { return last_heard_; }

 private:
  // The descriptor stays blocking, since other programs may share it.
  std::size_t produce(std::span<char> room) override {
    std::size_t filled = 0;
    for (pollfd input{STDIN_FILENO, POLLIN, 0};
         !has_ended_ && filled < room.size() && ::poll(&input, 1, 0) > 0;) {
      const ssize_t got = ::read(STDIN_FILENO, &room[filled], room.size() - filled);
      if (got < 0 && (errno == EINTR || errno == EAGAIN)) break;
      if (got < 0) throw_errno("read", kName);
      has_ended_ = got == 0;
      filled += got;
      last_heard_ = Clock::now();
    }
    return filled;
  }

  bool has_ended_ = false;
  Clock::time_point last_heard_ = Clock::now();
};

class Stdin final : public Origin {
 public:
  static constexpr StageInfo kInfo{.type = "stdin",
                                   .summary = "Reads standard input to its end, for a shell pipe.",
                                   .example = "format: csv"};

  explicit Stdin(Settings& settings) : reader_(reader_setting(settings, traits.fields)) {
    traits.ends_run = true;
    traits.delivery = Delivery::AtMostOnce;
    traits.delivery_reason = "a pipe cannot be read again after a crash";
  }

  void open(const Opening& opening) override {
    environment_ = &opening.environment;
    // Fewer and larger reads. It fails for anything but a pipe, which does no harm.
    ::fcntl(STDIN_FILENO, F_SETPIPE_SZ, 1 << 20);
  }

  Reading read(Chunk& chunk, StateWriter& /*state*/) override {
    if (!source_ && !open_source()) return Reading::NothingYet;
    Step step = source_->read(chunk, Rest::More);
    if (step == Step::Incomplete) {
      // Damage ends the input as well, and is reported once it has.
      const bool has_ended = input_.has_ended() || (decompressed_ && decompressed_->is_damaged());
      const bool is_quiet = Clock::now() - input_.last_heard() > kQuietPeriod;
      if (has_ended || is_quiet)
        step = source_->read(chunk, has_ended ? Rest::Nothing : Rest::Lines);
    }
    progress_.bytes_read = source_->position().offset;
    if (step == Step::Damaged) {
      log(Level::Error, kName, chunk.batch.unreadable.back().message);
      ++progress_.files_failed;
    }
    if (step == Step::Incomplete) return Reading::NothingYet;
    return step == Step::End ? Reading::End : Reading::Chunk;
  }

  void wait(std::chrono::milliseconds longest) override {
    const int stop = environment_->stop != nullptr ? environment_->stop->descriptor() : -1;
    std::array<pollfd, 2> sources{{{STDIN_FILENO, POLLIN, 0}, {stop, POLLIN, 0}}};
    ::poll(sources.data(), sources.size(),
           static_cast<int>(std::min(longest, kQuietPeriod).count()));
  }

  OriginProgress progress() const override { return progress_; }
  std::shared_ptr<const Reader> reader() const override { return reader_; }

 private:
  // After this, a record of several lines is taken to be whole, and a header to be all there is.
  static constexpr std::chrono::milliseconds kQuietPeriod = 5s;

  bool open_source() {
    Buffer head;
    input_.fetch(0, kSignatureBytes, head);
    if (!shows_signature(head.view()) && !input_.has_ended()) return false;
    ByteSource* bytes = &input_;
    if (const Compression compression = compression_of(head.view());
        compression != Compression::None) {
      decompressed_ = std::make_unique<DecompressedBytes>(compression, input_);
      bytes = decompressed_.get();
    }
    source_ = std::make_unique<SourceReader>(kName, *bytes, *reader_, environment_->chunk_bytes);
    return true;
  }

  std::shared_ptr<const Reader> reader_;
  const Environment* environment_ = nullptr;
  StandardInput input_;
  std::unique_ptr<DecompressedBytes> decompressed_;
  std::unique_ptr<SourceReader> source_;
  OriginProgress progress_;
};

const Registered<Stdin> kStdin;

}  // namespace
}  // namespace headrace::source
