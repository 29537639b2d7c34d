#include "runtime/errors/originals.h"

#include <algorithm>
#include <array>

#include "formats/byte_scan.h"
#include "record/count.h"
#include "record/text.h"

namespace headrace {
namespace {

constexpr std::array<std::string_view, 3> kTextPiece{"line", "offset", "input"};
constexpr std::array<std::string_view, 3> kBinaryPiece{"line", "offset", "input_base64"};

std::string_view head_before(std::string_view piece, std::string_view input) {
  const std::size_t start = input.rfind(piece);
  const std::string_view head = input.substr(0, start == std::string_view::npos ? 0 : start);
  return is_valid_utf8(head) ? head : "";
}

}  // namespace

bool OriginalsWriter::joins_group(std::uint32_t source, std::span<const Value> only_through,
                                  std::string_view input) const {
  const Batch& batch = chunk_.batch;
  return !pieces_.empty() && input.starts_with(head_) &&
         batch.attributes_of(source) == batch.attributes_of(first_source_) &&
         batch.name_of(source) == batch.name_of(first_source_) &&
         std::ranges::equal(only_through, only_through_.items());
}

void OriginalsWriter::add(std::uint32_t source, std::span<const Value> only_through) {
  Batch& batch = chunk_.batch;
  Memory& memory = batch.memory;
  if (!chunk_.decoder || batch.piece(source).empty()) return;
  const std::string input = chunk_.decoder->standalone_of(batch, source);
  if (!joins_group(source, only_through, input)) {
    finish();
    first_source_ = source;
    only_through_ = Value::list(only_through, memory);
    head_ = memory.arena.copy(head_before(batch.piece(source), input));
    text_shape_ = memory.shapes.of(kTextPiece);
  }
  const std::string_view rest = memory.arena.copy(std::string_view(input).substr(head_.size()));
  const bool is_text = is_valid_utf8(rest);
  pieces_.push_back(Value::map(
      is_text ? text_shape_ : memory.shapes.of(kBinaryPiece),
      std::array{count_value(lines_.line_of(source)), count_value(batch.offset_of(source)),
                 is_text ? Value::text(rest) : Value::bytes(rest)},
      memory));
}

void OriginalsWriter::finish() {
  if (pieces_.empty()) return;
  Batch& batch = chunk_.batch;
  Memory& memory = batch.memory;
  Value attributes = Value::map({}, memory);
  for (const Attribute& attribute : distinct_attributes(batch.attributes_of(first_source_)))
    attributes.add_field(attribute.name, Value::text(attribute.value), memory);
  Value group = Value::map(
      {{"version", Value::integer(kOriginalsVersion)},
       {"source", Value::text(memory.arena.copy(text::make_valid(batch.name_of(first_source_))))},
       {"attributes", attributes},
       {"only_through", only_through_},
       {"head", Value::text(head_)},
       {"pieces", Value::list(pieces_, memory)}},
      memory);
  if (!chunk_.released_by.empty())
    group.add_field("released_by", Value::text(chunk_.released_by), memory);
  if (!batch.messages.empty()) group.add_field("message", Value::boolean(true), memory);
  out_.push_back({group, nullptr, first_source_});
  pieces_.clear();
}

}  // namespace headrace
