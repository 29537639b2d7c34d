#include <fmt/format.h>

#include "formats/byte_scan.h"
#include "formats/csv/csv.h"
#include "formats/csv/csv_layout.h"
#include "formats/csv/csv_rows.h"

namespace headrace {
namespace {

constexpr DecoderState kSkippingLine = 1;

bool holds(std::string_view text, std::optional<char> byte) { return byte && text.contains(*byte); }

bool holds_nothing(const CsvRow& row, const CsvDialect& dialect) {
  for (std::size_t column = 0; column < row.ends.size(); ++column) {
    const std::string_view raw = row.raw_field(column);
    if (!raw.empty() && !(raw.size() == 2 && dialect.is_quoted(raw))) return false;
  }
  return true;
}

// For the standard syntax, whose scan has found the values that are more than a plain view.
void fill_values(const CsvRow& row, char delimiter, const CsvDialect& dialect, Value* values,
                 Arena& arena) {
  const Value::Marks plain{.free_of_delimiter = delimiter, .json_plain = true};
  const char* const base = row.base;
  std::uint32_t from = row.start;
  Value* value = values;
  if (row.may_have_quotes) {
    for (const std::uint32_t end : row.ends) {
      const std::uint32_t quoted = base[from] == '"' && from < end ? 1 : 0;
      *value++ = Value::text({base + from + quoted, end - from - 2 * quoted}, plain);
      from = end + 1;
    }
  } else {
#pragma GCC unroll 4
    for (const std::uint32_t end : row.ends) {
      *value++ = Value::text({base + from, end - from}, plain);
      from = end + 1;
    }
  }

  std::size_t column = 0;
  for (const std::uint32_t special : row.specials) {
    if (column > 0 && special < row.ends[column - 1]) continue;
    while (row.ends[column] < special) ++column;
    std::string_view text = values[column].as_text();
    if (text.contains('"')) {
      char* copy = arena.allocate<char>(text.size());
      text = {copy, dialect.read_field(row.raw_field(column), delimiter, copy)};
    }
    values[column++] = Value::text(text);
  }
}

class CsvDecoder final : public Decoder {
 public:
  CsvDecoder(CsvLayout layout, const CsvReadOptions& options)
      : delimiter_(layout.delimiter),
        columns_(std::move(layout.columns)),
        names_(columns_.begin(), columns_.end()),
        keep_empty_rows_(options.keep_empty_rows),
        allow_short_rows_(options.allow_short_rows),
        dialect_(options.dialect),
        preamble_(std::move(layout.preamble)) {}

  Cut cut(std::string_view text, DecoderState state, Ending ending) const override {
    if (state == kSkippingLine) {
      const std::size_t end = text.find_first_of(kLineEnds);
      if (end == std::string_view::npos) return {text.size(), kSkippingLine, Cut::Skipped};
      return {end + 1, 0, Cut::Skipped};
    }
    if (ending == Ending::Final) return {text.size()};
    const std::size_t length = whole_rows(text, ending);
    if (length == 0 && ending == Ending::Full) return {text.size(), kSkippingLine, Cut::Oversized};
    return {length};
  }

  // A whole file goes a part at a time, since the index takes twelve times its text.
  DecoderState decode(std::string_view input, DecoderState /*state*/, Batch& batch) const override {
    for (std::size_t size = 2 << 20; size < input.size();) {
      const std::size_t length = whole_rows(input.substr(0, size), Ending::More);
      if (length == 0) size *= 2;
      add_rows(input.substr(0, length), batch);
      input.remove_prefix(length);
    }
    add_rows(input, batch);
    return 0;
  }

  void add_rows(std::string_view input, Batch& batch) const {
    thread_local CsvIndex index;
    const Shape* shape = batch.memory.shapes.of(names_, true);
    const bool all_valid = is_valid_utf8(input);
    const bool is_standard = dialect_.has_standard_syntax() && !dialect_.null;
    const auto on_row = [&](const CsvRow& row) {
      const std::string_view text = row.text();
      if (!keep_empty_rows_ && holds_nothing(row, dialect_)) {
        ++batch.empty_rows;
        return;
      }
      if (!all_valid && !is_valid_utf8(text)) {
        batch.add_unreadable(text, "CSV_ENCODING", fmt::format("the row {}", kInvalidBytes));
        return;
      }
      const Shape* fitting = row.ends.size() == names_.size() ? shape : fit(row, shape, batch);
      if (fitting == nullptr) return;
      Value root = Value::map(fitting, batch.memory, Value::kSpareFields);
      Value* const values = root.own_items(batch.memory).data();
      if (is_standard) [[likely]] {
        fill_values(row, delimiter_, dialect_, values, batch.memory.arena);
        if (!row.may_have_quotes && row.specials.empty()) root.set_intact_fields(fitting->size());
      } else {
        for (std::size_t column = 0; column < row.ends.size(); ++column) {
          values[column] = value_of(row.raw_field(column), batch.memory.arena);
        }
      }
      batch.add_record(root, text);
    };
    each_csv_row(input, delimiter_, dialect_, index, on_row, [&](std::string_view text) {
      batch.add_unreadable(text, "CSV_QUOTE",
                           "a quoted field is not closed, or has text after its closing quote");
    });
  }

  std::string standalone(std::string_view piece) const override {
    // A source's last byte may be an escape, which would take in a line end.
    const bool may_escape = dialect_.escape && piece.ends_with(*dialect_.escape);
    return fmt::format("{}{}{}", preamble_, piece, may_escape ? "" : "\n");
  }

 private:
  Value value_of(std::string_view raw, Arena& arena) const {
    raw = dialect_.trimmed(raw);
    if (raw == dialect_.null) return {};
    if (!dialect_.is_quoted(raw) && !holds(raw, dialect_.escape)) return Value::text(raw);
    char* const copy = arena.allocate<char>(raw.size());
    return Value::text({copy, dialect_.read_field(raw, delimiter_, copy)});
  }

  std::size_t whole_rows(std::string_view text, Ending ending) const {
    if (!holds(text, dialect_.quote) && !holds(text, dialect_.escape)) {
      return text.find_last_of(kLineEnds) + 1;
    }
    std::size_t done = 0;
    while (true) {
      const std::string_view rest = text.substr(done);
      const CsvScan scan = scan_csv(rest, delimiter_, dialect_, nullptr);
      const bool never_closes =
          scan.stop == CsvScan::InsideQuotes && ending == Ending::Full && done + scan.rows_end == 0;
      if (scan.stop != CsvScan::TextAfterQuote && !never_closes) return done + scan.rows_end;
      const std::size_t end = broken_row_end(rest, scan);
      if (end == std::string_view::npos) return done + scan.rows_end;
      done += end + 1;
    }
  }

  // The shape for a row of another width than the header, or null once the row is dealt with.
  const Shape* fit(const CsvRow& row, const Shape* shape, Batch& batch) const {
    if (row.text().find_first_not_of(" \t") == std::string_view::npos) return nullptr;
    const std::size_t width = row.ends.size();
    if (width < names_.size() && allow_short_rows_) {
      return batch.memory.shapes.first(shape, static_cast<std::uint32_t>(width));
    }
    batch.add_unreadable(
        row.text(), width < names_.size() ? "CSV_SHORT_ROW" : "CSV_LONG_ROW",
        fmt::format("the row has {} field(s), but the header has {}", width, names_.size()));
    return nullptr;
  }

  char delimiter_;
  Columns columns_;
  std::vector<std::string_view> names_;
  bool keep_empty_rows_;
  bool allow_short_rows_;
  CsvDialect dialect_;
  std::string preamble_;
};

class CsvReader final : public Reader {
 public:
  explicit CsvReader(CsvReadOptions options)
      : Reader(options.max_record_bytes), options_(std::move(options)) {}

  std::shared_ptr<const Decoder> open(std::string_view head, Ending ending) const override {
    const std::size_t mark = check_encoding(head);
    head.remove_prefix(mark);
    std::optional<CsvLayout> layout = find_csv_layout(head, ending, options_);
    if (!layout && ending == Ending::Full) {
      throw FormatError(fmt::format("no header ends within the first {} bytes (`max_record_bytes`)",
                                    max_record_bytes()));
    }
    if (!layout) return nullptr;

    auto decoder = std::make_shared<CsvDecoder>(*layout, options_);
    decoder->header_bytes = mark + layout->header_bytes;
    decoder->note = layout->note;
    if (!head.contains('\n') && count_byte(head, '\r') > 1) {
      decoder->line_end = '\r';
    }
    return decoder;
  }

 private:
  CsvReadOptions options_;
};

}  // namespace

std::shared_ptr<Reader> make_csv_reader(CsvReadOptions options) {
  return std::make_shared<CsvReader>(std::move(options));
}

}  // namespace headrace
