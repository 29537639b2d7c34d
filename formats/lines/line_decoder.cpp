#include "formats/lines/line_decoder.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "formats/bytes/compression.h"
#include "record/text.h"

namespace headrace::lines {
namespace {

// What is left of earlier input is cut off as `Skipped`, so decoding always starts a line.
constexpr DecoderState kInLine = 1;
constexpr DecoderState kAfterCr = 2;
constexpr DecoderState kInLongRecord = 4;  // Of joined lines; it combines with the others.

}  // namespace

DecoderState LineDecoder::state_after(std::string_view text) const {
  if (text.empty() || text.ends_with('\n')) return 0;
  return text.ends_with('\r') ? kAfterCr : kInLine;
}

Cut LineDecoder::cut(std::string_view text, DecoderState state, Ending ending) const {
  if (text.empty()) return {0, state};
  const DecoderState in_long_record = joining_.pattern ? state & kInLongRecord : 0;
  if ((state & kInLine) != 0 || ((state & kAfterCr) != 0 && text.starts_with('\n'))) {
    Splitter lines(text);
    lines.next();
    return {lines.offset(), state_after(text.substr(0, lines.offset())) | in_long_record,
            Cut::Skipped};
  }
  if (in_long_record != 0) return skip_joined(text, ending);
  if (joining_.pattern) return cut_joined(text, ending);
  const std::string_view taken = ending == Ending::Final ? text : whole(text);
  if (taken.empty() && ending == Ending::Full) return {text.size(), kInLine, Cut::Oversized};
  return {taken.size(), state_after(taken)};
}

// A record is whole once the next has started, so this looks for the last start, from the end.
Cut LineDecoder::cut_joined(std::string_view text, Ending ending) const {
  if (ending == Ending::Final) return {text.size(), state_after(text)};
  const std::string_view lines = whole(text);
  for (std::string_view before = lines; !before.empty();) {
    const std::string_view unended = before.substr(0, before.size() - 1);
    before = whole(unended);
    if (!before.empty() && starts_record(unended.substr(before.size()))) return {before.size()};
  }
  if (ending == Ending::More) return {};
  // It may be only the next line that is too long.
  if (!lines.empty() && (starts_record(text.substr(lines.size())) ||
                         lines.find_first_not_of(" \t\r\n") == std::string_view::npos)) {
    return {lines.size(), state_after(lines)};
  }
  const std::string_view taken = lines.empty() ? text : lines;
  return {taken.size(), state_after(taken) | kInLongRecord, Cut::Oversized};
}

Cut LineDecoder::skip_joined(std::string_view text, Ending ending) const {
  std::string_view seen = whole(text);
  if (seen.empty() && ending != Ending::More) seen = text;
  for (Splitter lines(seen); !lines.done();) {
    const std::size_t start = lines.offset();
    if (!starts_record(lines.next())) continue;
    return start == 0 ? cut_joined(text, ending) : Cut{start, 0, Cut::Skipped};
  }
  return {seen.size(), state_after(seen) | kInLongRecord, Cut::Skipped};
}

bool LineDecoder::starts_record(std::string_view line) const {
  if (!joining_.pattern || is_blank(line)) return false;
  const bool matches = is_valid_utf8(line)
                           ? joining_.pattern->search(line, 0, {})
                           : joining_.pattern->search(text::make_valid(line), 0, {});
  return matches == joining_.marks_start;
}

void LineDecoder::each_joined(std::string_view text,
                              const std::function<void(std::string_view)>& add) const {
  std::string_view piece;
  for (Splitter lines(text); !lines.done();) {
    const std::string_view line = lines.next();
    if (is_blank(line)) continue;
    if (!piece.empty() && starts_record(line)) add(std::exchange(piece, {}));
    piece = piece.empty() ? line : std::string_view(piece.data(), line.data() + line.size());
  }
  if (!piece.empty()) add(piece);
}

std::string_view LineDecoder::joined_text(std::string_view piece, Arena& arena) const {
  if (!joining_.pattern || !piece.contains('\r')) return piece;
  char* const copy = arena.allocate<char>(piece.size() + 1);
  char* next = copy;
  for (Splitter lines(piece); !lines.done(); *next++ = '\n') {
    next = std::ranges::copy(lines.next(), next).out;
  }
  return {copy, next - 1};
}

DecoderState LineDecoder::decode(std::string_view text, DecoderState /*state*/,
                                 Batch& batch) const {
  add_records(text, batch);
  return state_after(text);
}

std::string LineDecoder::standalone(std::string_view piece) const {
  // What starts a source is taken for a sign of its encoding, unless a byte-order mark comes first.
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  const auto is_control = [](unsigned char c) { return c < ' ' && c != '\t' && c != '\n'; };
  const bool misleads =
      piece.starts_with(kMark) || std::ranges::any_of(piece.substr(0, kSignatureBytes), is_control);
  return fmt::format("{}{}\n", misleads ? kMark : "", piece);
}

bool LineDecoder::check_bytes(std::string_view piece, Batch& batch) {
  if (is_valid_utf8(piece)) return true;
  batch.add_unreadable(piece, "TEXT_ENCODING", fmt::format("the record {}", kInvalidBytes));
  return false;
}

std::shared_ptr<const Decoder> LineReader::open(std::string_view head, Ending ending) const {
  const std::size_t mark = check_encoding(head);
  const std::shared_ptr<Decoder> decoder = decoder_for(head.substr(mark), ending);
  if (!decoder) return nullptr;
  decoder->header_bytes += mark;
  if (!head.contains('\n') && count_byte(head, '\r') > 1) {
    decoder->line_end = '\r';
  }
  return decoder;
}

}  // namespace headrace::lines
