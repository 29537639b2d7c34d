#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <utility>

#include "record/arena.h"
#include "record/shape.h"

namespace headrace {

// Where the values of one batch live.
struct Memory {
  Arena arena;
  ShapeTable shapes;

  void reset() {
    arena.reset();
    shapes.trim();
  }
};

enum class Type : std::uint8_t {
  Null,
  Boolean,
  Integer,
  Double,
  Decimal,
  Datetime,
  Text,
  Bytes,
  List,
  Map,
};

std::string_view type_name(Type type);

// Lists and maps nest no deeper than this, so code may recurse over them.
constexpr int kMaxDepth = 128;

// A 16-byte handle that owns nothing: text and containers point into a batch's input or `Memory`.
// Copying a container's handle aliases it; use `share` or `copy_into` for a second holder.
class Value {
 public:
  // What is known about a text. Readers set the first two on views into their padded input.
  struct Marks {
    char free_of_delimiter = 0;  // Holds no quote, no line end, and not this delimiter.
    bool json_plain = false;     // Needs no escaping in JSON.
    bool masked = false;         // A masker made it, so it may be shown.
  };

  constexpr Value() = default;

  static Value boolean(bool value) { return {Type::Boolean, value ? 1 : 0}; }
  static Value integer(std::int64_t value) { return {Type::Integer, value}; }
  static Value datetime(std::int64_t utc_microseconds) {
    return {Type::Datetime, utc_microseconds};
  }
  static Value real(double value) { return {Type::Double, std::bit_cast<std::int64_t>(value)}; }
  // A double that keeps the digits it was read with. `digits` is a JSON number, here and below.
  static Value real(std::string_view digits) { return {Type::Double, digits, kSpelled}; }
  static Value decimal(std::string_view digits) { return {Type::Decimal, digits, kSpelled}; }
  static Value bytes(std::string_view data) { return {Type::Bytes, data, 0}; }
  static Value text(std::string_view utf8) { return {Type::Text, utf8, 0}; }
  static Value text(std::string_view utf8, Marks marks) {
    return {Type::Text, utf8,
            std::uint32_t{static_cast<unsigned char>(marks.free_of_delimiter)} << kDelimiterShift |
                (marks.json_plain ? kJsonPlain : 0) | (marks.masked ? kMasked : 0)};
  }
  static Value list(std::span<const Value> items, Memory& memory);
  // The caller fills `own_items` before anyone reads them. `spare` is room for added fields.
  static Value map(const Shape* shape, Memory& memory, std::uint32_t spare = 0) {
    const std::uint32_t capacity = shape->size() + spare;
    auto* room = memory.arena.allocate<Value>(capacity + 1);
    new (room) MapHeader{shape, capacity, 0};
    return {Type::Map, room + 1, shape->size()};
  }
  // With one value for each name of `shape`.
  static Value map(const Shape* shape, std::span<const Value> values, Memory& memory) {
    const Value result = map(shape, memory, kSpareFields);
    std::ranges::copy(values, result.slots());
    return result;
  }
  // Where a name repeats, its last value wins.
  static Value map(std::span<const std::string_view> names, std::span<const Value> values,
                   Memory& memory);
  static Value map(std::initializer_list<std::pair<std::string_view, Value>> fields,
                   Memory& memory);

  Type type() const { return static_cast<Type>(tag_ & 0xFF); }
  bool is_null() const { return type() == Type::Null; }
  bool is_text() const { return type() == Type::Text; }
  bool is_list() const { return type() == Type::List; }
  bool is_map() const { return type() == Type::Map; }
  bool is_container() const { return type() >= Type::List; }

  bool as_boolean() const { return content_ != 0; }
  std::int64_t as_integer() const { return content_; }
  std::int64_t as_microseconds() const { return content_; }
  // Of a double or a decimal.
  double as_double() const {
    return has_digits() ? parse_digits() : std::bit_cast<double>(content_);
  }
  // Of text, bytes, or a number that `has_digits`.
  std::string_view as_text() const { return {std::bit_cast<const char*>(content_), size()}; }

  bool has_digits() const { return (tag_ & kSpelled) != 0; }
  bool is_json_plain() const { return (tag_ & kJsonPlain) != 0; }
  bool is_masked() const { return (tag_ & kMasked) != 0; }
  bool is_free_of(char delimiter) const {
    return static_cast<unsigned char>(tag_ >> kDelimiterShift) ==
           static_cast<unsigned char>(delimiter);
  }

  // Of a list or a map.
  std::span<const Value> items() const { return {slots(), size()}; }
  const Shape* shape() const { return header()->shape; }
  template <typename Name>
  const Value* field(const Name& name) const {
    const int slot = is_map() ? shape()->find(name) : Shape::kAbsent;
    return slot == Shape::kAbsent ? nullptr : slots() + slot;
  }

  // A second handle. From now on, whichever of the two is changed copies what it changes.
  Value share() {
    if (is_container()) tag_ |= kShared;
    return *this;
  }
  // For the last holder of a container that was shared.
  void unshare() { tag_ &= ~kShared; }
  bool is_shared() const { return (tag_ & kShared) != 0; }
  std::span<Value> own_items(Memory& memory) { return {own_from(0, memory), size()}; }
  Value& own_item(std::size_t slot, Memory& memory) { return *own_from(slot, memory); }

  // How many of a map's first values are known to lie side by side in the input, as one row of
  // plain fields. A reader says so, and a change to one of them lowers it.
  std::uint32_t intact_fields() const { return header()->intact; }
  void set_intact_fields(std::uint32_t count) { header()->intact = count; }

  // `name` must be new to this map.
  void add_field(std::string_view name, Value value, Memory& memory) {
    if ((tag_ & kShared) != 0 || size() == header()->capacity) {
      *this = reallocated(memory, kSpareFields + ((tag_ & kShared) != 0 ? 0 : size() / 2));
    }
    header()->shape = memory.shapes.with(shape(), name);
    push(value);
  }
  template <typename Name>
  void set_field(const Name& name, Value value, Memory& memory) {
    const int slot = shape()->find(name);
    if (slot != Shape::kAbsent) {
      own_item(slot, memory) = value;
    } else if constexpr (std::is_same_v<Name, FieldName>) {
      add_field(name.text(), value, memory);
    } else {
      add_field(name, value, memory);
    }
  }
  void remove_field(std::uint32_t slot, Memory& memory);
  void append_item(Value value, Memory& memory);

  // A deep copy that depends on nothing but `memory`.
  Value copy_into(this Value self, Memory& memory);
  // 0 for a scalar.
  int depth(this Value self);

  // Same type and content. Maps are equal when their fields are, in order.
  friend bool operator==(const Value& a, const Value& b);

  static constexpr std::uint32_t kSpareFields = 2;

 private:
  // Sits in the slot before a map's first value.
  struct MapHeader {
    const Shape* shape;
    std::uint32_t capacity;
    std::uint32_t intact;
  };

  static constexpr std::uint64_t kShared = 1 << 8;
  static constexpr std::uint32_t kSpelled = 1 << 9;
  static constexpr std::uint32_t kJsonPlain = 1 << 10;
  static constexpr std::uint32_t kMasked = 1 << 11;
  static constexpr int kDelimiterShift = 24;
  static constexpr int kSizeShift = 32;
  static constexpr std::uint64_t kOneItem = std::uint64_t{1} << kSizeShift;

  Value(Type type, std::int64_t content, std::uint64_t size = 0, std::uint32_t flags = 0)
      : content_(content), tag_(size << kSizeShift | flags | std::to_underlying(type)) {}
  Value(Type type, std::string_view text, std::uint32_t flags)
      : Value(type, std::bit_cast<std::int64_t>(text.data()), text.size(), flags) {}
  Value(Type type, Value* items, std::size_t size)
      : Value(type, std::bit_cast<std::int64_t>(items), size) {}

  std::uint32_t size() const { return tag_ >> kSizeShift; }
  Value* slots() const { return std::bit_cast<Value*>(content_); }
  // There is room for it.
  void push(Value item) {
    slots()[size()] = item;
    tag_ += kOneItem;
  }
  MapHeader* header() const { return reinterpret_cast<MapHeader*>(slots() - 1); }
  Value* own_from(std::size_t slot, Memory& memory) {
    if (is_shared()) *this = reallocated(memory, kSpareFields);
    if (is_map() && slot < header()->intact) header()->intact = static_cast<std::uint32_t>(slot);
    return slots() + slot;
  }
  // These take a copy, so that the caller's value need not be in memory.
  Value reallocated(this Value self, Memory& memory, std::uint32_t spare);
  double parse_digits(this Value self);

  // Two plain words stay in registers. GCC moves a union through the stack, where it is written in
  // parts and read whole, and that stalls the processor.
  std::int64_t content_ = 0;  // An integer, a double or a pointer.
  std::uint64_t tag_ = 0;     // The type, the flags, a delimiter and the size.
};

static_assert(sizeof(Value) == 16);

}  // namespace headrace
