// The W3C extended log format, as IIS writes it.
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <vector>

#include "formats/column_names.h"
#include "formats/lines/line_decoder.h"
#include "formats/not_found.h"
#include "record/text.h"

namespace headrace {
namespace {

constexpr std::string_view kFields = "#Fields:";
constexpr std::size_t kMaxFields = 10'000;

bool names_fields(std::string_view line) {
  return line.starts_with('#') &&
         absl::StartsWithIgnoreCase({line.data(), line.size()}, {kFields.data(), kFields.size()});
}

// None if there are too many.
Columns columns_in(std::string_view directive) {
  Columns names;
  const std::string list = text::make_valid(directive.substr(kFields.size()));
  for (const auto name : absl::StrSplit(list, absl::ByAnyChar(" \t"), absl::SkipEmpty())) {
    if (names.size() == kMaxFields) return {};
    names.emplace_back(name);
  }
  return with_distinct_names(std::move(names));
}

const Shape* shape_of(const Columns& columns, Memory& memory) {
  return memory.shapes.of(std::vector<std::string_view>(columns.begin(), columns.end()), true);
}

// The length of the quoted value that `rest` starts with, or 0: a client may send a stray quote.
std::size_t quoted_length(std::string_view rest, char separator) {
  if (!rest.starts_with('"')) return 0;
  std::size_t quote = rest.find('"', 1);
  while (quote != kNone && rest.substr(quote).starts_with("\"\""))
    quote = rest.find('"', quote + 2);
  if (quote == kNone) return 0;
  return quote + 1 == rest.size() || rest[quote + 1] == separator ? quote + 1 : 0;
}

Value unquoted(std::string_view quoted, Arena& arena) {
  char* const copy = arena.allocate<char>(quoted.size());
  char* next = copy;
  for (std::size_t at = 1; at + 1 < quoted.size(); at += quoted[at] == '"' ? 2 : 1)
    *next++ = quoted[at];
  return Value::text({copy, next});
}

// Returns how many values the line has, and keeps those that `values` has room for.
std::size_t split(std::string_view line, std::span<Value> values, Arena& arena) {
  const bool is_plain = lines::plain_length(line) == line.size();
  const std::string_view trimmed = line.substr(0, line.find_last_not_of(" \t") + 1);
  const bool has_tabs = !is_plain && trimmed.contains('\t');
  const char separator = has_tabs ? '\t' : ' ';
  if (!has_tabs) line = trimmed;
  std::size_t count = 0;
  for (std::size_t at = 0; at <= line.size(); ++count) {
    if (!has_tabs) at = line.find_first_not_of(' ', at);
    const std::string_view rest = line.substr(at);
    const std::size_t quoted = quoted_length(rest, separator);
    const std::string_view raw = rest.substr(0, quoted > 0 ? quoted : rest.find(separator));
    at += raw.size() + 1;
    if (count >= values.size()) continue;
    if (quoted > 0) {
      values[count] = unquoted(raw, arena);
    } else {
      values[count] = lines::is_dash(raw) ? Value() : lines::text_value(raw, is_plain);
    }
  }
  return count;
}

void add_line(std::string_view line, const Shape* shape, Batch& batch) {
  if (shape->size() == 0) {
    return batch.add_unreadable(
        line, "LOG_NO_FIELDS",
        fmt::format("no #Fields line with 1 to {} names comes before this line; for a log that "
                    "has none, set `columns`",
                    kMaxFields));
  }
  // A line that is far too short must not cost a whole record's memory.
  const bool may_fit = line.size() + 1 >= shape->size();
  Value root = may_fit ? Value::map(shape, batch.memory, Value::kSpareFields) : Value();
  const std::size_t count =
      split(line, may_fit ? root.own_items(batch.memory) : std::span<Value>(), batch.memory.arena);
  if (count == shape->size()) return batch.add_record(root, line);
  batch.add_unreadable(
      line, "LOG_LINE",
      fmt::format("the line has {} value(s), but {} fields are named", count, shape->size()));
}

// Its `context` is the #Fields line in force.
class W3cDecoder final : public lines::LineDecoder {
 public:
  explicit W3cDecoder(Columns columns) : columns_(std::move(columns)) {}
  explicit W3cDecoder(std::string_view directive) : columns_(columns_in(directive)) {
    context = text::make_valid(directive);
  }

  Cut cut(std::string_view text, DecoderState state, Ending ending) const override {
    Cut cut = LineDecoder::cut(text, state, ending);
    text = text.substr(0, cut.length);
    if (cut.kind != Cut::Records || !text.contains('#')) return cut;
    for (lines::Splitter lines(text); !lines.done();) {
      const std::string_view line = lines.next();
      if (!names_fields(line) || line == context) continue;
      return {lines.offset(), state_after(text.substr(0, lines.offset())), Cut::Records,
              std::make_shared<W3cDecoder>(line)};
    }
    return cut;
  }

  std::string standalone(std::string_view piece) const override {
    return LineDecoder::standalone(under(context, piece));
  }

  std::string standalone_of(const Batch& batch, std::uint32_t source) const override {
    return LineDecoder::standalone(with_directive(batch, source));
  }

  void decode_again(const Batch& batch, std::uint32_t source, Batch& into) const override {
    into.input.append(with_directive(batch, source));
    decode_input(into, 0);
  }

  // It was opened on a whole source, so a batch may hold changes of the fields.
  bool may_come_uncut = false;

 private:
  static std::string under(std::string_view directive, std::string_view piece) {
    return fmt::format("{}{}{}", directive, directive.empty() ? "" : "\n", piece);
  }

  std::string with_directive(const Batch& batch, std::uint32_t source) const {
    std::string_view directive = context;
    const std::size_t before = may_come_uncut ? batch.spans[source].offset : 0;
    for (lines::Splitter lines(batch.input.view().substr(0, before)); !lines.done();) {
      if (const std::string_view line = lines.next(); names_fields(line)) directive = line;
    }
    return under(directive, batch.piece(source));
  }

  void add_records(std::string_view text, Batch& batch) const override {
    const Shape* shape = shape_of(columns_, batch.memory);
    const bool all_valid = is_valid_utf8(text);
    for (lines::Splitter lines(text); !lines.done();) {
      const std::string_view line = lines.next();
      if (names_fields(line)) shape = shape_of(columns_in(line), batch.memory);
      if (line.starts_with('#') || lines::is_blank(line)) continue;
      if (all_valid || check_bytes(line, batch)) add_line(line, shape, batch);
    }
  }

  Columns columns_;
};

class W3cReader final : public lines::LineReader {
 public:
  W3cReader(Columns columns, std::size_t max_record_bytes)
      : LineReader(max_record_bytes), columns_(with_distinct_names(std::move(columns))) {}

  std::shared_ptr<const Decoder> resume(const std::string& context) const override {
    if (!names_fields(context)) return Reader::resume(context);
    return std::make_shared<W3cDecoder>(std::string_view(context));
  }

 private:
  std::shared_ptr<Decoder> decoder_for(std::string_view head, Ending ending) const override {
    auto decoder = first_decoder(head);
    decoder->may_come_uncut = ending == Ending::Final;
    return decoder;
  }

  // The opening directives are the header, where they are in hand. If not, `cut` meets them.
  std::shared_ptr<W3cDecoder> first_decoder(std::string_view head) const {
    for (lines::Splitter lines(lines::whole(head)); !lines.done();) {
      const std::string_view line = lines.next();
      if (names_fields(line)) {
        auto decoder = std::make_shared<W3cDecoder>(line);
        decoder->header_bytes = lines.offset();
        return decoder;
      }
      if (!line.starts_with('#') && !lines::is_blank(line)) break;
    }
    return std::make_shared<W3cDecoder>(columns_);
  }

  Columns columns_;
};

}  // namespace

std::shared_ptr<Reader> make_w3c_log_reader(Columns columns, std::size_t max_record_bytes) {
  return std::make_shared<W3cReader>(std::move(columns), max_record_bytes);
}

}  // namespace headrace
