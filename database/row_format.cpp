#include "database/row_format.h"

#include <absl/strings/escaping.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "database/fit.h"
#include "database/timestamp.h"
#include "formats/byte_scan.h"
#include "formats/json/json_text.h"
#include "record/scalar.h"
#include "record/text.h"

namespace headrace::database {
namespace {

constexpr std::string_view kSignature = "headrace-rows 1\t";

// Stored originals hold these letters.
enum Letter : char {
  kBoolean = 'b',
  kInteger = 'i',
  kDouble = 'f',
  kDecimal = 'd',
  kTimestamp = 'z',
  kText = 't',
  kHex = 'x',
  kJson = 'j',
};

Letter letter_for(Kind kind) {
  switch (kind) {
    case Kind::Boolean:
      return kBoolean;
    case Kind::Integer:
      return kInteger;
    case Kind::Float:
    case Kind::Double:
      return kDouble;
    case Kind::Decimal:
      return kDecimal;
    case Kind::Timestamp:
      return kTimestamp;
    case Kind::Bytes:
      return kHex;
    case Kind::Json:
      return kJson;
    default:
      return kText;
  }
}

std::string_view unescaped(std::string_view text, Arena& arena) {
  if (!text.contains('\\')) return text;
  char* const start = arena.allocate<char>(text.size());
  char* next = start;
  for (std::size_t at = 0; at < text.size(); ++at) {
    char c = text[at];
    if (c == '\\' && ++at < text.size())
      c = text[at] == 't' ? '\t' : text[at] == 'n' ? '\n' : text[at] == 'r' ? '\r' : text[at];
    *next++ = c;
  }
  return {start, next};
}

// It also reads NaN and Infinity.
Value decode_double(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? Value::real(value) : Value::text(text);
}

Value decode_decimal(std::string_view text, Arena& arena) {
  // Some ODBC drivers leave out the 0 before the point.
  if (const std::size_t sign = text.starts_with('-') ? 1 : 0; text.substr(sign).starts_with('.'))
    text = arena.copy(std::string(text).insert(sign, "0"));
  if (parse_number(text)) return Value::decimal(text);
  const Value special = decode_double(text);
  return is_finite(special) ? Value::text(text) : special;
}

Value decode_json(std::string_view text, Memory& memory) {
  try {
    return parse_json(text, memory);
  } catch (const FormatError&) {
    return Value::text(text);
  }
}

class RowReader final : public Reader {
 public:
  RowReader() : Reader(kDefaultMaxRecordBytes) {}

  std::shared_ptr<const Decoder> open(std::string_view head, Ending ending) const override {
    const std::size_t end = head.find('\n');
    if (end == std::string_view::npos && ending == Ending::More) return nullptr;
    if (end == std::string_view::npos || !head.starts_with(kSignature))
      throw FormatError("these are not database rows as this version of Headrace keeps them");
    Memory memory;
    std::vector<Column> columns;
    for (auto cells = head.substr(0, end).substr(kSignature.size()); !cells.empty();) {
      const Value name = decode_cell(take_cell(cells), memory);
      columns.push_back({std::string(spell(name, memory.arena))});
    }
    auto decoder = std::make_shared<RowDecoder>(columns);
    decoder->header_bytes = end + 1;
    return decoder;
  }
};

}  // namespace

void RowWriter::add(Kind kind, std::string_view spelling) {
  separate();
  out_.append(letter_for(kind));
  append_escaped(spelling, out_);
}

void RowWriter::add_bytes(std::string_view bytes) {
  add(Kind::Bytes, "");
  append_hex(bytes, out_);
}

void append_escaped(std::string_view text, Buffer& out) {
  char* next = out.reserve(2 * text.size());
  for (const char c : text) {
    if (c == '\\' || c == '\t' || c == '\n' || c == '\r') [[unlikely]] {
      *next++ = '\\';
      *next++ = c == '\t' ? 't' : c == '\n' ? 'n' : c == '\r' ? 'r' : c;
    } else {
      *next++ = c;
    }
  }
  out.advance_to(next);
}

void append_hex(std::string_view bytes, Buffer& out) {
  out.append(absl::BytesToHexString({bytes.data(), bytes.size()}));
}

std::string_view take_cell(std::string_view& cells) {
  const auto end = std::ranges::find_if(cells, [](char c) { return c == '\t' || c == '\n'; });
  const std::string_view cell(cells.begin(), end);
  cells.remove_prefix(std::min(cell.size() + 1, cells.size()));
  return cell;
}

Value decode_cell(std::string_view cell, Memory& memory) {
  if (cell.empty()) return {};
  const std::string_view text = unescaped(cell.substr(1), memory.arena);
  switch (cell[0]) {
    case kBoolean:
      return Value::boolean(text == "t" || text == "1");
    case kInteger:
      return parse_number(text).value_or(Value::text(text));
    case kDouble:
      return decode_double(text);
    case kDecimal:
      return decode_decimal(text, memory.arena);
    case kTimestamp: {
      const std::optional<Timestamp> time = parse_timestamp(text);
      return time && time->fraction_digits <= 6 ? Value::datetime(time->utc()) : Value::text(text);
    }
    case kHex:
      return Value::bytes(memory.arena.copy(absl::HexStringToBytes({text.data(), text.size()})));
    case kJson:
      return decode_json(text, memory);
    default:
      return Value::text(text);
  }
}

RowDecoder::RowDecoder(std::span<const Column> columns) {
  std::set<std::string> taken;
  for (const Column& column : columns) {
    const std::string plain = text::make_valid(column.name);
    std::string name = plain;
    for (int number = 2; !taken.insert(name).second; ++number)
      name = fmt::format("{}{}{}", plain, kRepeatMark, number);
    names_.push_back(std::move(name));
  }
}

Cut RowDecoder::cut(std::string_view text, DecoderState /*state*/, Ending ending) const {
  const std::size_t whole_lines = text.rfind('\n') + 1;
  const bool takes_all = ending == Ending::Final || (ending == Ending::Full && whole_lines == 0);
  return {takes_all ? text.size() : whole_lines};
}

const Shape* RowDecoder::shape(Memory& memory) const {
  return memory.shapes.of(std::vector<std::string_view>(names_.begin(), names_.end()));
}

Value RowDecoder::take_row(std::string_view& rows, const Shape* shape, Memory& memory) {
  std::string_view cells = rows.substr(0, std::min(rows.find('\n'), rows.size() - 1) + 1);
  rows.remove_prefix(cells.size());
  Value row = Value::map(shape, memory, Value::kSpareFields);
  for (Value& value : row.own_items(memory)) {
    if (cells.empty()) return {};
    value = decode_cell(take_cell(cells), memory);
    // Records hold finite numbers only, as JSON does.
    if (!is_finite(value)) value = Value::text(sql_spelling(value, memory.arena));
  }
  return cells.empty() ? row : Value();
}

DecoderState RowDecoder::decode(std::string_view text, DecoderState /*state*/, Batch& batch) const {
  const Shape* const columns = shape(batch.memory);
  const bool all_valid = is_valid_utf8(text);
  while (!text.empty()) {
    const char* const start = text.data();
    const Value row = take_row(text, columns, batch.memory);
    const std::string_view piece(start, text.data());
    if (!all_valid && !is_valid_utf8(piece)) {
      batch.add_unreadable(piece, "DATABASE_ROW", "the row holds text that is not UTF-8");
    } else if (row.is_null()) {
      batch.add_unreadable(piece, "DATABASE_ROW", "the row does not have one cell for each column");
    } else {
      batch.add_record(row, piece);
    }
  }
  return 0;
}

std::string RowDecoder::standalone(std::string_view piece) const {
  Buffer source(kSignature);
  RowWriter header(source);
  for (const std::string& name : names_) header.add(Kind::Text, name);
  header.end();
  source.append(piece);
  return std::string(source.view());
}

std::shared_ptr<const Reader> make_row_reader() { return std::make_shared<RowReader>(); }

}  // namespace headrace::database
