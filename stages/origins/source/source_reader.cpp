#include "stages/origins/source/source_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "formats/byte_scan.h"
#include "runtime/log.h"

namespace headrace::source {
namespace {

constexpr std::size_t kHeadBytes = 16'384;
constexpr std::size_t kStride = 256 << 10;
constexpr std::size_t kShortestNulRun = 16;  // No encoding has as many in a row.

bool ends_a_line(std::string_view text) { return text.ends_with('\n') || text.ends_with('\r'); }

bool may_end(std::string_view text, Rest rest) {
  return rest == Rest::Nothing || (rest == Rest::Lines && ends_a_line(text));
}

std::size_t count_nuls(const Buffer& bytes) {
  return std::min(bytes.view().find_first_not_of('\0'), bytes.size());
}

void empty_input(Batch& batch) {
  batch.input.truncate(0);
  batch.source_offsets.clear();
}

}  // namespace

SourceReader::SourceReader(std::string name, ByteSource& bytes, const Reader& reader,
                           std::size_t chunk_bytes)
    : name_(std::move(name)),
      bytes_(bytes),
      reader_(reader),
      chunk_bytes_(std::min(chunk_bytes, reader.max_record_bytes())) {}

bool SourceReader::resume(const Position& position) {
  position_ = position;
  Buffer bytes;
  if (position_.start > 0) {
    bytes_.fetch(position_.start - kShortestNulRun, kShortestNulRun, bytes);
    if (count_nuls(bytes) < kShortestNulRun) return false;
  }
  if (position_.offset == position_.start) return true;
  bytes_.fetch(position_.start, position_.head_bytes, head_);
  for (std::uint64_t at = position_.start; at < position_.offset; at += bytes.size()) {
    bytes_.fetch(at, std::min<std::uint64_t>(kStride, position_.offset - at), bytes);
    if (bytes.size() == 0) return false;
    digest_.add(bytes.view());
  }
  return digest_.value() == position_.digest;
}

bool SourceReader::at_end() const {
  if (has_given_up_) return true;
  const std::optional<std::uint64_t> size = bytes_.size();
  if (!size || position_.offset < *size) return false;
  return position_.offset == position_.start ||
         (decoder_ && decoder_->unfinished(position_.decoder_state).empty());
}

// Leaves the head in `head_`.
void SourceReader::skip_nuls() {
  std::uint64_t& start = position_.start;
  for (bool is_first = true; true; is_first = false) {
    bytes_.fetch(start, std::min(kHeadBytes, reader_.max_record_bytes()), head_);
    const std::size_t count = count_nuls(head_);
    if (count == 0 || (start == 0 && count < kShortestNulRun)) return;
    start = position_.offset = std::max(start + count, is_first ? bytes_.first_data() : 0);
  }
}

void SourceReader::transcode(bool is_final, Batch& batch) {
  if (!transcoder_) return;
  batch.input.truncate(0);
  transcoder_->convert(untranscoded_.view(), is_final, batch.input, batch.source_offsets);
}

void SourceReader::advance(std::size_t length, Batch& batch) {
  const std::size_t raw_length = transcoder_ ? batch.source_offsets[length] : length;
  digest_.add(raw_input(batch).view().substr(0, raw_length));
  position_.digest = digest_.value();
  position_.offset += raw_length;
  position_.line += count_byte(batch.input.view().substr(0, length), decoder_->line_end);
}

// Also puts the head into the batch.
std::shared_ptr<const Decoder> SourceReader::open_head(Batch& batch) {
  transcoder_ = Transcoder::for_source(head_.view(), reader_.charset_of(head_.view()));
  raw_input(batch).truncate(0);
  raw_input(batch).append(head_.view());
  transcode(position_.head_ending == Ending::Final, batch);
  if (!position_.context.empty()) return reader_.resume(position_.context);
  return reader_.open(batch.input.view(), position_.head_ending);
}

bool SourceReader::open_decoder(Rest rest, Batch& batch) {
  if (position_.offset > position_.start) {
    decoder_ = open_head(batch);
    // With other settings, the format may want more than it was shown before.
    if (!decoder_) decoder_ = reader_.open(batch.input.view(), Ending::Final);
    return true;
  }
  skip_nuls();
  const std::size_t limit = reader_.max_record_bytes();
  for (std::size_t size = std::min(kHeadBytes, limit); true;) {
    const bool is_all = head_.size() < size;
    position_.head_bytes = head_.size();
    position_.head_ending = head_.size() == limit ? Ending::Full : Ending::More;
    if (shows_signature(head_.view())) decoder_ = open_head(batch);
    if (!decoder_ && is_all && head_.size() > 0 && may_end(batch.input.view(), rest)) {
      position_.head_ending = bytes_.fault().empty() ? Ending::Final : Ending::Full;
      decoder_ = open_head(batch);
    }
    if (decoder_) break;
    if (is_all) return false;
    size = std::min(size * 4, limit);
    bytes_.fetch(position_.start, size, head_);
  }
  if (!decoder_->note.empty()) log(Level::Info, name_, decoder_->note);
  if (decoder_->header_bytes > 0) advance(decoder_->header_bytes, batch);
  return true;
}

Step SourceReader::read(Chunk& chunk, Rest rest) {
  if (at_end()) return Step::End;
  Batch& batch = chunk.batch;
  batch.source_name = name_;
  Step step = Step::Incomplete;
  try {
    if (decoder_ || open_decoder(rest, batch)) step = read_chunk(chunk, rest);
  } catch (const FormatError&) {
    if (bytes_.fault().empty() || head_.size() == reader_.max_record_bytes()) throw;
  }
  if (step == Step::Chunk) return step;
  empty_input(batch);
  if (step == Step::Incomplete && at_end()) return Step::End;
  return step == Step::Incomplete ? report_fault(batch, rest) : step;
}

Step SourceReader::read_chunk(Chunk& chunk, Rest rest) {
  Batch& batch = chunk.batch;
  head_ = {};
  if (at_end()) return Step::End;
  batch.source_offset = position_.offset;
  batch.source_line = position_.line;
  if (position_.offset < bytes_.size().value_or(position_.offset + 1)) {
    return position_.after_unterminated_line ? read_rest_of_line(chunk, rest)
                                             : read_records(chunk, rest);
  }
  if (rest != Rest::Nothing) return Step::Incomplete;
  has_given_up_ = true;
  reject_unkept(batch, "INPUT_CUT_SHORT",
                std::string(decoder_->unfinished(position_.decoder_state)));
  return Step::Chunk;
}

Step SourceReader::report_fault(Batch& batch, Rest rest) {
  const std::string fault = bytes_.fault();
  if (fault.empty() || rest != Rest::Nothing) return Step::Incomplete;
  has_given_up_ = true;
  batch.source_offset = position_.offset;
  batch.source_line = position_.line;
  reject_unkept(batch, "INPUT_DAMAGED",
                fmt::format("{}; {} line(s) were read before that", fault, position_.line - 1));
  return Step::Damaged;
}

Step SourceReader::read_records(Chunk& chunk, Rest rest) {
  const std::size_t limit = reader_.max_record_bytes();
  Batch& batch = chunk.batch;
  Cut cut;
  Ending ending = Ending::More;
  for (std::size_t size = chunk_bytes_; cut.length == 0; size = std::min(size * 4, limit)) {
    bytes_.fetch(position_.offset, size, raw_input(batch));
    const std::size_t fetched = raw_input(batch).size();
    transcode(false, batch);
    ending = fetched == limit ? Ending::Full : Ending::More;
    cut = decoder_->cut(batch.input.view(), position_.decoder_state, ending);
    if (cut.length > 0 || fetched == size) continue;
    // What comes before damage may be half a record.
    if (!bytes_.fault().empty()) return Step::Incomplete;
    if (fetched == 0) {
      // A file has shrunk, a stream has ended only now, or a pipe is empty.
      if (bytes_.size() == position_.offset) return read_chunk(chunk, rest);
      return bytes_.size() ? Step::End : Step::Incomplete;
    }
    if (!may_end(batch.input.view(), rest)) return Step::Incomplete;
    ending = Ending::Final;
    transcode(rest == Rest::Nothing, batch);
    cut = decoder_->cut(batch.input.view(), position_.decoder_state, ending);
  }

  advance(cut.length, batch);
  batch.input.truncate(cut.length);
  position_.after_unterminated_line = ending == Ending::Final && !ends_a_line(batch.input.view());
  chunk.decoder_state = std::exchange(position_.decoder_state, cut.state);
  if (cut.kind == Cut::Records) {
    chunk.decoder = decoder_;
  } else if (cut.kind == Cut::Oversized) {
    reject_unkept(batch, "RECORD_TOO_LONG",
                  fmt::format("the record is longer than {} bytes (`max_record_bytes`)", limit));
  } else {
    empty_input(batch);
  }
  // An original holds the text as it was converted, without these bytes.
  if (transcoder_ && batch.input.view().contains(Transcoder::kInvalid))
    position_.has_unkept_errors = true;
  if (cut.next) {
    decoder_ = std::move(cut.next);
    position_.context = decoder_->context;
  }
  return Step::Chunk;
}

// A last line without an end was taken for whole, and now the source has grown.
Step SourceReader::read_rest_of_line(Chunk& chunk, Rest rest) {
  Batch& batch = chunk.batch;
  bytes_.fetch(position_.offset, reader_.max_record_bytes(), raw_input(batch));
  const bool is_all = raw_input(batch).size() < reader_.max_record_bytes();
  transcode(false, batch);
  const std::size_t end = batch.input.view().find_first_of("\r\n");
  const std::size_t length = std::min(end, batch.input.size());
  if (end == std::string_view::npos && is_all && (rest != Rest::Nothing || length == 0))
    return length == 0 && bytes_.fault().empty() ? Step::End : Step::Incomplete;
  advance(length, batch);
  position_.after_unterminated_line = end == std::string_view::npos;
  if (length == 0) return read_records(chunk, rest);
  reject_unkept(batch, "LINE_GREW",
                "this line had no end when it was read, and has grown since; the record that was "
                "made from it may be incomplete");
  return Step::Chunk;
}

void SourceReader::reject_unkept(Batch& batch, std::string_view code, std::string message) {
  position_.has_unkept_errors = true;
  empty_input(batch);
  batch.add_unreadable(batch.input.view(), code, std::move(message));
}

}  // namespace headrace::source
