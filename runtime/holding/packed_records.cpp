#include "runtime/holding/packed_records.h"

#include <algorithm>
#include <bit>

namespace headrace {
namespace {

// Beside the type, in a value's first byte.
constexpr std::uint8_t kTypeBits = 0x0F;
constexpr std::uint8_t kHasDigits = 0x10;
constexpr std::uint8_t kMasked = 0x20;
constexpr std::uint8_t kFromHeader = 0x40;

enum class Root : std::uint8_t { Other, Map, MapFromHeader };

void pack_names(const Shape& shape, Buffer& out) {
  pack_number(shape.size(), out);
  for (const std::string_view name : shape.names()) pack_text(name, out);
}

const Shape* unpack_names(Unpacker& bytes, bool from_header, Memory& memory) {
  std::vector<std::string_view> names(bytes.count());
  for (std::string_view& name : names) name = bytes.text();
  const Shape* shape = memory.shapes.of(names, from_header);
  if (shape == nullptr) Unpacker::fail();
  return shape;
}

Value unpack_at(Unpacker& bytes, Memory& memory, int depth) {
  const std::uint8_t tag = bytes.byte();
  if (depth > kMaxDepth) Unpacker::fail();
  switch (static_cast<Type>(tag & kTypeBits)) {
    case Type::Null:
      return {};
    case Type::Boolean:
      return Value::boolean(bytes.number() != 0);
    case Type::Integer:
      return Value::integer(static_cast<std::int64_t>(bytes.number()));
    case Type::Datetime:
      return Value::datetime(static_cast<std::int64_t>(bytes.number()));
    case Type::Double:
      return (tag & kHasDigits) != 0 ? Value::real(bytes.text())
                                     : Value::real(std::bit_cast<double>(bytes.number()));
    case Type::Decimal:
      return Value::decimal(bytes.text());
    case Type::Text:
      return Value::text(bytes.text(), {.masked = (tag & kMasked) != 0});
    case Type::Bytes:
      return Value::bytes(bytes.text());
    case Type::List: {
      std::vector<Value> items(bytes.count());
      for (Value& item : items) item = unpack_at(bytes, memory, depth + 1);
      return Value::list(items, memory);
    }
    case Type::Map: {
      Value map = Value::map(unpack_names(bytes, (tag & kFromHeader) != 0, memory), memory);
      for (Value& item : map.own_items(memory)) item = unpack_at(bytes, memory, depth + 1);
      return map;
    }
  }
  Unpacker::fail();
}

struct Layout {
  Layout(std::string_view packed, Memory& memory) {
    Unpacker bytes(packed);
    source = bytes.text();
    for (std::size_t count = bytes.count(); count > 0; --count) {
      const std::string_view name = bytes.text();
      attributes = with_attribute(attributes, name, bytes.text(), memory.arena);
    }
    if (const auto root = static_cast<Root>(bytes.byte()); root != Root::Other)
      shape = unpack_names(bytes, root == Root::MapFromHeader, memory);
  }

  std::string_view source;
  const Attribute* attributes = nullptr;
  const Shape* shape = nullptr;  // Null if the root is no map.
};

Value unpack_map(Unpacker& bytes, const Shape* shape, Memory& memory) {
  Value map = Value::map(shape, memory, Value::kSpareFields);
  const std::span<Value> values = map.own_items(memory);
  const std::size_t in_row = bytes.number();
  if (in_row > values.size()) Unpacker::fail();
  if (in_row > 0) {
    const Value::Marks marks{static_cast<char>(bytes.byte()), bytes.byte() != 0};
    const std::string_view row = bytes.text();
    std::size_t start = 0;
    for (Value& value : values.first(in_row)) {
      const std::size_t length = bytes.number();
      if (length > row.size() || start + length > row.size()) Unpacker::fail();
      value = Value::text({row.data() + start, length}, marks);
      start += length + 1;
    }
    map.set_intact_fields(in_row);
  }
  for (Value& value : values.subspan(in_row)) value = unpack_at(bytes, memory, 1);
  return map;
}

// Each record is a message, since each has a source of its own.
class PackedRecordDecoder final : public Decoder {
 public:
  Cut cut(std::string_view text, DecoderState /*state*/, Ending /*ending*/) const override {
    return {text.size()};
  }

  DecoderState decode(std::string_view text, DecoderState /*state*/, Batch& batch) const override {
    batch.messages.clear();
    std::vector<Layout> layouts;
    BlockReader block(text);
    for (Entry entry; block.next(entry);) {
      if (block.layout_number() == layouts.size()) layouts.emplace_back(entry.layout, batch.memory);
      const Layout& layout = layouts[block.layout_number()];
      Unpacker bytes(entry.payload);
      const std::uint32_t source = batch.add_span(entry.payload);
      batch.messages.push_back(
          {batch.spans[source], layout.source, bytes.number(), layout.attributes});
      batch.records.push_back({layout.shape != nullptr
                                   ? unpack_map(bytes, layout.shape, batch.memory)
                                   : unpack_value(bytes, batch.memory),
                               layout.attributes, source});
    }
    return 0;
  }

  void decode_again(const Batch& batch, std::uint32_t source, Batch& into) const override {
    into.input.append(standalone_of(batch, source));
    decode_input(into, 0);
  }

  std::string standalone(std::string_view piece) const override { return std::string(piece); }

  std::string standalone_of(const Batch& batch, std::uint32_t source) const override {
    Buffer alone;
    BlockReader block(batch.input.view());
    for (Entry entry; alone.size() == 0 && block.next(entry);) {
      if (entry.payload.data() == batch.piece(source).data()) BlockWriter(alone).add(entry);
    }
    return std::string(alone.view());
  }
};

}  // namespace

void pack_value(const Value& value, Buffer& out) {
  out.append(static_cast<char>(static_cast<std::uint8_t>(value.type()) |
                               (value.has_digits() ? kHasDigits : 0) |
                               (value.is_masked() ? kMasked : 0) |
                               (value.is_map() && value.shape()->from_header() ? kFromHeader : 0)));
  if (value.is_text() || value.has_digits() || value.type() == Type::Bytes) {
    pack_text(value.as_text(), out);
  } else if (value.is_container()) {
    if (value.is_map()) pack_names(*value.shape(), out);
    if (value.is_list()) pack_number(value.items().size(), out);
    for (const Value& item : value.items()) pack_value(item, out);
  } else if (value.type() == Type::Double) {
    pack_number(std::bit_cast<std::uint64_t>(value.as_double()), out);
  } else if (!value.is_null()) {
    pack_number(value.as_integer(), out);
  }
}

Value unpack_value(Unpacker& bytes, Memory& memory) { return unpack_at(bytes, memory, 0); }

Entry RecordPacker::pack(const Record& record, std::string_view source, std::uint64_t position) {
  const Shape* shape = record.root.is_map() ? record.root.shape() : nullptr;
  if (layout_.size() == 0 || shape != shape_ || record.attributes != attributes_ ||
      source.data() != source_)
    pack_layout(shape, record.attributes, source);
  payload_.truncate(0);
  pack_number(position, payload_);
  if (shape == nullptr) {
    pack_value(record.root, payload_);
  } else {
    for (const Value& value : record.root.items().subspan(pack_row(record.root)))
      pack_value(value, payload_);
  }
  return {{}, layout_.view(), payload_.view()};
}

void RecordPacker::pack_layout(const Shape* shape, const Attribute* attributes,
                               std::string_view source) {
  shape_ = shape;
  attributes_ = attributes;
  source_ = source.data();
  layout_.truncate(0);
  pack_text(source, layout_);
  const std::vector<Attribute> distinct = distinct_attributes(attributes);
  pack_number(distinct.size(), layout_);
  for (const Attribute& attribute : distinct) {
    pack_text(attribute.name, layout_);
    pack_text(attribute.value, layout_);
  }
  layout_.append(static_cast<char>(shape == nullptr       ? Root::Other
                                   : shape->from_header() ? Root::MapFromHeader
                                                          : Root::Map));
  if (shape != nullptr) pack_names(*shape, layout_);
}

// The fields that are still one row of the input stay so, and a writer can copy them in one piece.
std::size_t RecordPacker::pack_row(const Value& map) {
  const std::span<const Value> fields = map.items().first(map.intact_fields());
  const auto end_of = [](const Value& field) {
    return field.as_text().data() + field.as_text().size();
  };
  const bool is_row = fields.size() > 1 && fields[0].is_free_of(*end_of(fields[0]));
  pack_number(is_row ? fields.size() : 0, payload_);
  if (!is_row) return 0;
  payload_.append(*end_of(fields[0]));
  payload_.append(static_cast<char>(std::ranges::all_of(fields, &Value::is_json_plain)));
  pack_text({fields[0].as_text().data(), end_of(fields.back())}, payload_);
  char* next = payload_.reserve(fields.size() * kMaxPackedNumber);
  for (const Value& field : fields) next = pack_number(field.as_text().size(), next);
  payload_.advance_to(next);
  return fields.size();
}

std::shared_ptr<const Decoder> packed_record_decoder() {
  static const auto decoder = std::make_shared<const PackedRecordDecoder>();
  return decoder;
}

}  // namespace headrace
