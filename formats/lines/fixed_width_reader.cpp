#include <fmt/format.h>

#include <bit>
#include <vector>

#include "formats/lines/line_decoder.h"
#include "formats/not_found.h"
#include "record/text.h"

namespace headrace {
namespace {

// The bytes in the first `count` characters of `text`, or `kNone` if it has fewer. Each invalid
// byte is one character, as it is in the encodings that get mistaken for UTF-8, so that it shifts
// no later record. Unless `is_all`, the last character may yet be completed.
std::size_t bytes_in(std::string_view text, std::size_t count, bool is_all = true) {
  if (text.size() < count) return kNone;
  if (text::is_ascii(text.substr(0, count))) return count;
  std::size_t at = 0;
  for (; count > 0; --count) {
    if (at == text.size()) return kNone;
    const std::size_t length = std::countl_one(static_cast<unsigned char>(text[at]));
    if (!is_all && at + length > text.size()) return kNone;
    const bool is_valid = length > 1 && is_valid_utf8(text.substr(at, length));
    at += is_valid ? length : 1;
  }
  return at;
}

// The bytes in the whole records that `line` starts with.
std::size_t whole_records(std::string_view line, std::size_t width, bool is_all) {
  std::size_t at = 0;
  for (std::size_t length = 0; length != kNone; length = bytes_in(line.substr(at), width, is_all))
    at += length;
  return at;
}

std::string_view without_padding(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(' ') + 1);
  return text.substr(std::min(text.find_first_not_of(' '), text.size()));
}

struct Layout {
  explicit Layout(FixedWidthOptions given) : options(std::move(given)) {
    for (const FixedColumn& column : options.columns) {
      names.emplace_back(column.name);
      width += column.width;
    }
  }

  FixedWidthOptions options;
  std::vector<std::string_view> names;
  std::size_t width = 0;
};

// One record to a line.
class FixedDecoder : public lines::LineDecoder {
 public:
  explicit FixedDecoder(std::shared_ptr<const Layout> layout) : layout_(std::move(layout)) {}

 protected:
  std::size_t width() const { return layout_->width; }
  const Shape* shape(Batch& batch) const { return batch.memory.shapes.of(layout_->names); }

  // `piece` is valid, and any characters that it lacks count as padding.
  void add_record(std::string_view piece, const Shape* shape, Batch& batch) const {
    const bool is_plain = lines::plain_length(piece) == piece.size();
    const bool is_ascii = text::is_ascii(piece);
    Value root = Value::map(shape, batch.memory, Value::kSpareFields);
    Value* value = root.own_items(batch.memory).data();
    std::string_view rest = piece;
    for (const FixedColumn& column : layout_->options.columns) {
      const std::string_view cell =
          is_ascii ? rest.substr(0, column.width) : text::prefix(rest, column.width);
      *value++ = lines::text_value(without_padding(cell), is_plain);
      rest.remove_prefix(cell.size());
    }
    batch.add_record(root, piece);
  }

  std::string misfit(std::string_view piece, std::string_view more) const {
    return fmt::format("the record has {} character(s), but the `columns` add up to {}{}",
                       text::length(piece), width(), more);
  }

 private:
  // On its own, a line as long as several records would be taken for them.
  std::string standalone(std::string_view piece) const override {
    const bool is_long = text::length(piece) > width() && !layout_->options.line_ends;
    return LineDecoder::standalone(fmt::format("{}{}", is_long ? "\n" : "", piece));
  }

  void add_records(std::string_view text, Batch& batch) const override {
    const Shape* const row = shape(batch);
    each_piece(text, batch, [&](std::string_view line) {
      const std::size_t length = bytes_in(line, width());
      if (length != line.size() && lines::is_blank(line)) return;
      if (length == kNone && !layout_->options.allow_short_lines) {
        batch.add_unreadable(line, "FIXED_WIDTH_SHORT",
                             misfit(line, "; if only padding is missing, set `allow_short_lines`"));
      } else if (length != kNone && !lines::is_blank(line.substr(length))) {
        batch.add_unreadable(line, "FIXED_WIDTH_LONG", misfit(line, ""));
      } else {
        add_record(line, row, batch);
      }
    });
  }

  std::shared_ptr<const Layout> layout_;
};

// Records side by side. A line end among them starts the count again.
class PackedDecoder final : public FixedDecoder {
 public:
  using FixedDecoder::FixedDecoder;

  Cut cut(std::string_view text, DecoderState state, Ending ending) const override {
    // After an oversized record, the count can only start again at a line end.
    if (state != 0) {
      const std::size_t end = text.find_first_of(lines::kEnds);
      return end == kNone ? Cut{text.size(), state, Cut::Skipped} : Cut{end + 1, 0, Cut::Skipped};
    }
    if (ending == Ending::Final) return {text.size()};
    const std::size_t ended = lines::has_end(text) ? lines::whole(text).size() : 0;
    const std::size_t length = ended + whole_records(text.substr(ended), width(), false);
    return length > 0 ? Cut{length} : LineDecoder::cut(text, state, ending);
  }

 private:
  DecoderState state_after(std::string_view /*text*/) const override { return 0; }

  void add_records(std::string_view text, Batch& batch) const override {
    const Shape* const row = shape(batch);
    const bool all_valid = is_valid_utf8(text);
    for (lines::Splitter lines(text); !lines.done();) {
      for (std::string_view rest = lines.next(); !rest.empty();) {
        const std::size_t length = bytes_in(rest, width());
        const std::string_view piece = rest.substr(0, length);
        rest.remove_prefix(piece.size());
        if (!all_valid && !check_bytes(piece, batch)) continue;
        if (length != kNone) {
          add_record(piece, row, batch);
        } else if (!lines::is_blank(piece)) {
          batch.add_unreadable(
              piece, "FIXED_WIDTH_SHORT",
              misfit(piece, "; with no line ends, those before it may be shifted"));
        }
      }
    }
  }
};

class FixedReader final : public lines::LineReader {
 public:
  FixedReader(FixedWidthOptions options, std::size_t max_record_bytes)
      : LineReader(max_record_bytes), layout_(std::make_shared<Layout>(std::move(options))) {}

 private:
  std::shared_ptr<Decoder> decoder_for(std::string_view head, Ending ending) const override {
    std::optional<bool> line_ends = layout_->options.line_ends;
    if (!line_ends) line_ends = has_line_ends(head, ending);
    if (!line_ends) return nullptr;
    if (*line_ends) return std::make_shared<FixedDecoder>(layout_);
    return std::make_shared<PackedDecoder>(layout_);
  }

  // Nothing when more of the head is needed.
  std::optional<bool> has_line_ends(std::string_view head, Ending ending) const {
    // Far past one record, so that lines with more columns than were named are seen as lines.
    const std::size_t window = 4096 + 8 * layout_->width;
    const std::string_view first = head.substr(0, head.find_first_of(lines::kEnds));
    if (first.size() >= window) return false;
    const bool is_ended = first.size() < head.size();
    if (!is_ended && ending == Ending::Full) return false;
    if (!is_ended && ending == Ending::More) return std::nullopt;
    if (is_ended && (bytes_in(first, layout_->width + 1) == kNone ||
                     whole_records(first, layout_->width, true) != first.size())) {
      return true;
    }
    if (!is_ended) return bytes_in(first, layout_->width) == kNone;
    // Several records, to which an editor may have added a last line end.
    if (head.find_first_not_of(lines::kEnds, first.size()) != kNone) return true;
    return ending == Ending::More ? std::nullopt : std::optional(false);
  }

  std::shared_ptr<const Layout> layout_;
};

}  // namespace

std::shared_ptr<Reader> make_fixed_width_reader(FixedWidthOptions options,
                                                std::size_t max_record_bytes) {
  return std::make_shared<FixedReader>(std::move(options), max_record_bytes);
}

}  // namespace headrace
