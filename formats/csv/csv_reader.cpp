#include <fmt/format.h>

#include <set>

#include "formats/byte_scan.h"
#include "formats/csv/csv.h"
#include "formats/csv/csv_fields.h"
#include "formats/csv/csv_layout.h"
#include "formats/csv/csv_rows.h"
#include "formats/csv/csv_seams.h"

namespace headrace {
namespace {

constexpr DecoderState kSkippingLine = 1;

bool holds(std::string_view text, std::optional<char> byte) { return byte && text.contains(*byte); }

bool holds_nothing(const CsvRow& row, const CsvDialect& dialect, std::size_t from_column = 0) {
  for (std::size_t column = from_column; column < row.ends.size(); ++column) {
    const std::string_view raw = row.raw_field(column);
    if (!raw.empty() && !(raw.size() == 2 && dialect.is_quoted(raw))) return false;
  }
  return true;
}

CsvIndex& thread_index() {
  thread_local CsvIndex index;
  return index;
}

Value::Marks plain_marks(char delimiter) {
  return {.free_of_delimiter = delimiter, .json_plain = true};
}

// For the standard syntax, whose scan has found the values that are more than a plain view.
void fill_values(const CsvRow& row, char delimiter, const CsvDialect& dialect, Value* values,
                 Arena& arena) {
  const Value::Marks plain = plain_marks(delimiter);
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
      : seams_(layout, options.dialect),
        has_header_(options.columns.empty()),
        ends_rows_with_delimiter_(layout.ends_rows_with_delimiter),
        delimiter_(layout.delimiter),
        columns_(std::move(layout.columns)),
        names_(columns_.begin(), columns_.end()),
        keep_empty_rows_(options.keep_empty_rows),
        allow_short_rows_(options.allow_short_rows),
        dialect_(options.dialect),
        is_standard_(dialect_.has_standard_syntax() && !dialect_.null),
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

  DecoderState decode(std::string_view input, DecoderState /*state*/, Batch& batch) const override {
    const Shape* shape = batch.memory.shapes.of(names_, true);
    add_rows(input, batch, [&](const CsvRow& row) {
      const auto width = static_cast<std::uint32_t>(row.ends.size());
      const Shape* fitting =
          width == shape->size() ? shape : batch.memory.shapes.first(shape, width);
      Value root = Value::map(fitting, batch.memory, Value::kSpareFields);
      Value* const values = root.own_items(batch.memory).data();
      if (is_standard_) [[likely]] {
        fill_values(row, delimiter_, dialect_, values, batch.memory.arena);
        if (row.is_plain()) root.set_intact_fields(width);
      } else {
        for (std::size_t column = 0; column < width; ++column) {
          values[column] = value_of(row.raw_field(column), batch.memory.arena);
        }
      }
      return root;
    });
    return 0;
  }

  bool decode_only(std::span<const FieldName> names, Batch& batch,
                   DecoderState state) const override {
    const std::vector<std::uint32_t> columns = columns_for(names, batch.memory.shapes);
    // One at a time, a value costs about twice as much.
    if (allow_short_rows_ || columns.size() > names_.size() / 2)
      return Decoder::decode_only(names, batch, state);
    std::vector<std::string_view> kept;
    kept.reserve(columns.size());
    for (const std::uint32_t column : columns) kept.push_back(names_[column]);
    const Shape* shape = batch.memory.shapes.of(kept, true);
    add_rows(batch.input.view(), batch, [&](const CsvRow& row) {
      Value root = Value::map(shape, batch.memory);
      Value* value = root.own_items(batch.memory).data();
      const bool is_plain = is_standard_ && row.is_plain();
      for (const std::uint32_t column : columns) {
        const std::string_view raw = row.raw_field(column);
        *value++ = is_plain ? Value::text(raw, plain_marks(delimiter_))
                            : value_of(raw, batch.memory.arena);
      }
      return root;
    });
    return true;
  }

  std::string standalone(std::string_view piece) const override {
    // A source's last byte may be an escape, which would take in a line end.
    const bool may_escape = dialect_.escape && piece.ends_with(*dialect_.escape);
    return fmt::format("{}{}{}", preamble_, piece, may_escape ? "" : "\n");
  }

 private:
  std::vector<std::uint32_t> columns_for(std::span<const FieldName> names,
                                         ShapeTable& shapes) const {
    const Shape* shape = shapes.of(names_, true);
    std::set<std::uint32_t> columns;
    for (const FieldName& name : names) columns.insert_range(shape->find_alike(name));
    return {columns.begin(), columns.end()};
  }

  // A whole file goes a part at a time, since the index takes twelve times its text.
  template <typename MakeRecord>
  void add_rows(std::string_view input, Batch& batch, MakeRecord make_record) const {
    for (std::size_t size = 2 << 20; !input.empty();) {
      const std::size_t length =
          size < input.size() ? whole_rows(input.substr(0, size), Ending::More) : input.size();
      if (length == 0) size *= 2;
      add_part(input.substr(0, length), batch, make_record);
      input.remove_prefix(length);
    }
  }

  template <typename MakeRecord>
  void add_part(std::string_view input, Batch& batch, MakeRecord& make_record) const {
    const bool all_valid = is_valid_utf8(input);
    const auto on_row = [&](CsvRow row) {
      const std::string_view text = row.text();
      if (seams_.may_be_at(text) && !accept_at_seam(row, batch)) [[unlikely]]
        return;
      if (!keep_empty_rows_ && holds_nothing(row, dialect_)) {
        ++batch.empty_rows;
        return;
      }
      if (!all_valid && !is_valid_utf8(text)) {
        batch.add_unreadable(text, "CSV_ENCODING", fmt::format("the row {}", kInvalidBytes));
        return;
      }
      // Without any surplus, so that the piece also reads on its own.
      if (row.ends.size() == names_.size() || accept_other_width(row, batch))
        batch.add_record(make_record(row), {text.begin(), row.text().end()});
    };
    each_csv_row(input, delimiter_, dialect_, thread_index(), on_row, [&](std::string_view text) {
      batch.add_unreadable(text, "CSV_QUOTE",
                           "a quoted field is not closed, or has text after its closing quote");
    });
  }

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

  // These two give false once the row is dealt with, and may otherwise have trimmed it.
  bool accept_at_seam(CsvRow& row, Batch& batch) const {
    const CsvSeams::Seam seam = seams_.look_at(row);
    if (seam == CsvSeams::Seam::SameHeader) ++batch.empty_rows;
    if (seam == CsvSeams::Seam::OtherHeader) {
      batch.add_unreadable(row.text(), "CSV_HEADER",
                           "the row is the header in another order or letter case, as where files "
                           "were joined; the rows below are still named by the first header, so "
                           "read such files one by one");
    }
    return seam == CsvSeams::Seam::None;
  }

  bool accept_other_width(CsvRow& row, Batch& batch) const {
    if (without_outer_spaces(row.text()).empty()) return false;
    const std::size_t width = row.ends.size();
    const bool is_short = width < names_.size();
    if (is_short && allow_short_rows_) return true;
    if (!is_short && ends_rows_with_delimiter_ && holds_nothing(row, dialect_, names_.size())) {
      row.ends = row.ends.first(names_.size());
      row.specials = {row.specials.begin(),
                      std::ranges::lower_bound(row.specials, row.ends.back())};
      return true;
    }
    batch.add_unreadable(row.text(), is_short ? "CSV_SHORT_ROW" : "CSV_LONG_ROW",
                         fmt::format("the row has {} field(s), but {} has {}; see `delimiter`{}{}",
                                     width, has_header_ ? "the header" : "`columns`", names_.size(),
                                     has_header_ ? " and `skip_lines`" : "",
                                     is_short ? ", or set `allow_short_rows`" : ""));
    return false;
  }

  CsvSeams seams_;
  bool has_header_;
  bool ends_rows_with_delimiter_;
  char delimiter_;
  Columns columns_;
  std::vector<std::string_view> names_;
  bool keep_empty_rows_;
  bool allow_short_rows_;
  CsvDialect dialect_;
  bool is_standard_;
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

  const CsvReadOptions& options() const { return options_; }

 private:
  CsvReadOptions options_;
};

}  // namespace

std::shared_ptr<Reader> make_csv_reader(CsvReadOptions options) {
  return std::make_shared<CsvReader>(std::move(options));
}

std::shared_ptr<const Reader> with_one_delimiter(std::shared_ptr<const Reader> reader) {
  const auto* csv = dynamic_cast<const CsvReader*>(reader.get());
  if (csv == nullptr || csv->options().columns.empty() || csv->options().delimiter) return reader;
  CsvReadOptions options = csv->options();
  options.delimiter = options.dialect.can_separate(',') ? ',' : ';';
  const std::shared_ptr<Reader> fixed = make_csv_reader(std::move(options));
  fixed->charset = reader->charset;
  return fixed;
}

}  // namespace headrace
