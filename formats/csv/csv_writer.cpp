#include <algorithm>
#include <array>
#include <bit>

#include "formats/csv/csv.h"
#include "formats/json/json_text.h"
#include "record/scalar.h"

namespace headrace {
namespace {

constexpr std::string_view kNeedsQuotes =
    "a name or value could not be read back from CSV with this `quote`, `escape` and `null`";

bool looks_like_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of(' ');
  return first != std::string_view::npos && std::string_view("=+-@\t\r\n").contains(text[first]) &&
         !parse_double(text);
}

// A reader marked it as free of some delimiter, so it is padded and has no quote or line end.
bool is_plain(const Value& value) { return !value.is_free_of('\0'); }

// Copies a padded text in whole blocks, with `to` for each `from`. It stops at a `to` that was
// there already, and returns its place, or else `npos`. A row is too short to pay for choosing an
// instruction set, so this uses the vectors that every processor has.
std::size_t copy_replacing(std::string_view text, char from, char to, char* out) {
  using Block [[gnu::vector_size(16)]] = char;
  for (std::size_t at = 0; at < text.size(); at += sizeof(Block)) {
    Block block;
    std::memcpy(&block, text.data() + at, sizeof block);
    const auto found = std::bit_cast<std::array<std::uint64_t, 2>>(block == to);
    block ^= (block == from) & static_cast<char>(from ^ to);
    std::memcpy(out + at, &block, sizeof block);
    if ((found[0] | found[1]) != 0) return text.find(to, at);
  }
  return std::string_view::npos;
}

// The last of the values from `value` on that lie side by side in the input, with only `delimiter`
// between them.
const Value* last_of_run(const Value* value, const Value* last, char delimiter) {
  const char* end = value->as_text().end();
  for (++value; value != last && value->as_text().data() == end + 1 &&
                value->is_free_of(delimiter) && *end == delimiter;
       ++value) {
    end = value->as_text().end();
  }
  return value - 1;
}

class CsvWriter final : public Writer {
 public:
  explicit CsvWriter(CsvWriteOptions options)
      : options_(std::move(options)),
        dialect_(options_.dialect),
        is_standard_(dialect_.has_standard_syntax() && !dialect_.null),
        copies_runs_(is_standard_ && !options_.spreadsheet) {
    for (const char c : {options_.delimiter, '"', '\n', '\r'}) {
      needs_quotes_[static_cast<unsigned char>(c)] = 1;
    }
  }

  std::string_view extension() const override { return options_.delimiter == '\t' ? "tsv" : "csv"; }
  bool has_columns() const override { return true; }

  void write_header(const Columns& columns, Buffer& out) const override {
    if (options_.spreadsheet) out.append("\xEF\xBB\xBF");
    if (!options_.header) return;
    const std::size_t start = out.size();
    for (const std::string& name : columns) {
      if (!write_text(name, out)) write_text("_", out);  // Its records are refused.
    }
    end_row(start, out);
  }

  std::string_view write(const Value& root, const Placement& placement,
                         Buffer& out) const override {
    const std::size_t start = out.size();
    const std::span<const Value> values = root.items();
    if (!dialect_.quote && options_.header && !can_name(*root.shape(), out)) return kNeedsQuotes;
    bool written = true;
    if (placement.in_order) {
      const Value* value = values.data();
      if (root.intact_fields() > 0 && value->is_free_of(options_.delimiter) && copies_runs_) {
        value =
            write_run(value, value + root.intact_fields() - 1, values.data() + values.size(), out);
      }
      while (value != values.data() + values.size()) {
        if (value->is_free_of(options_.delimiter) && copies_runs_) {
          value = write_run(value, value, values.data() + values.size(), out);
        } else if (is_plain(*value) && copies_runs_) {
          value = write_converted_run(value, values.data() + values.size(), out);
        } else if (value->is_text()) {
          written &= write_text((value++)->as_text(), out);
        } else {
          written &= write_value(*value++, out);
        }
      }
    } else {
      for (const int slot : placement.slots) {
        written &= write_value(slot == Shape::kAbsent ? Value() : values[slot], out);
      }
    }
    // A blank line would be no row.
    const bool is_lost = out.size() == start + 1 && (!dialect_.quote || dialect_.null == "");
    if (!written || is_lost) {
      out.truncate(start);
      const bool is_finite = append_json(root, out);
      out.truncate(start);
      return is_finite ? kNeedsQuotes : kNotFinite;
    }
    end_row(start, out);
    return {};
  }

 private:
  bool can_name(const Shape& shape, Buffer& scratch) const {
    const std::size_t size = scratch.size();
    const auto writes = [&](std::string_view name) { return write_text(name, scratch); };
    const bool can = std::ranges::all_of(shape.names(), writes);
    scratch.truncate(size);
    return can;
  }

  // Each of these writes a field and the delimiter after it.

  // Values that still lie side by side in the input leave in one copy. Those from `first`
  // to `value` are known to. Returns the next value.
  const Value* write_run(const Value* first, const Value* value, const Value* last,
                         Buffer& out) const {
    value = last_of_run(value, last, options_.delimiter);
    const std::string_view run(first->as_text().data(), value->as_text().end());
    char* next = copy_padded(run, out.reserve(run.size() + 1));
    *next++ = options_.delimiter;
    out.advance_to(next);
    return value + 1;
  }

  // Likewise for values that were read with another delimiter. The run ends with the first that
  // holds ours, which is all that can call for quotes.
  const Value* write_converted_run(const Value* first, const Value* last, Buffer& out) const {
    // Else a wide row in which every value holds ours would take quadratic time.
    constexpr std::ptrdiff_t kLongestRun = 32;
    last = first + std::min(last - first, kLongestRun);
    const char theirs = *first->as_text().end();
    const Value* value = first->is_free_of(theirs) ? last_of_run(first, last, theirs) : first;
    const std::string_view run(first->as_text().data(), value->as_text().end());
    char* const start = out.reserve(run.size() + 3);
    const char ours = options_.delimiter;
    const std::size_t clash = copy_replacing(run, value == first ? ours : theirs, ours, start);
    char* next = start + run.size();
    if (clash != std::string_view::npos) {
      while (value->as_text().data() > run.data() + clash) --value;
      next = start + (value->as_text().data() - run.data());
      *next++ = '"';
      next = copy_padded(value->as_text(), next);
      *next++ = '"';
    }
    *next++ = ours;
    out.advance_to(next);
    return value + 1;
  }

  bool write_value(const Value& value, Buffer& out) const {
    if (value.is_text() || value.has_digits()) return write_text(value.as_text(), out);
    if (value.is_container()) {
      thread_local Buffer json;
      json.clear();
      return append_json(value, json) && write_text(json.view(), out);
    }
    if (value.type() == Type::Bytes) {
      Arena arena;
      return write_text(spell(value, arena), out);
    }
    if (value.is_null() && dialect_.null) {
      out.append(*dialect_.null);
      out.append(options_.delimiter);
      return true;
    }
    char spelling[kMaxSpelling];
    return is_finite(value) && write_text({spelling, spell_fixed_size(value, spelling)}, out);
  }

  bool write_text(std::string_view text, Buffer& out) const {
    if (is_standard_ || (options_.spreadsheet && looks_like_formula(text))) [[likely]] {
      write_standard_text(text, out);
      return true;
    }
    const std::size_t start = out.size();
    const bool written = dialect_.write_field(text, options_.delimiter, out);
    out.append(options_.delimiter);
    if (!written) out.truncate(start);
    return written;
  }

  void write_standard_text(std::string_view text, Buffer& out) const {
    char* const start = out.reserve(2 * text.size() + 4);
    const char delimiter = options_.delimiter;
    const bool defuse = options_.spreadsheet && looks_like_formula(text);
    std::uint8_t quote = defuse ? 1 : 0;
    char* next = start;
    for (const char c : text) {
      quote |= needs_quotes_[static_cast<unsigned char>(c)];
      *next++ = c;
    }
    if (quote != 0) {
      next = start;
      *next++ = '"';
      if (defuse) *next++ = '\'';
      for (const char c : text) next = std::fill_n(next, c == '"' ? 2 : 1, c);
      *next++ = '"';
    }
    *next++ = delimiter;
    out.advance_to(next);
  }

  void end_row(std::size_t start, Buffer& out) const {
    out.truncate(out.size() - 1);
    if (out.size() == start && dialect_.quote) out.append(std::string(2, *dialect_.quote));
    if (options_.spreadsheet) out.append('\r');
    out.append('\n');
  }

  CsvWriteOptions options_;
  const CsvDialect& dialect_;
  bool is_standard_;
  bool copies_runs_;
  std::array<std::uint8_t, 256> needs_quotes_{};
};

}  // namespace

std::shared_ptr<const Writer> make_csv_writer(CsvWriteOptions options) {
  return std::make_shared<CsvWriter>(std::move(options));
}

}  // namespace headrace
