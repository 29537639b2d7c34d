#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "record/arena.h"

namespace headrace {

// A name that a pipeline looks up again and again. Shapes remember where they have it.
class FieldName {
 public:
  explicit FieldName(std::string text);

  const std::string& text() const { return text_; }
  std::uint64_t id() const { return id_; }

 private:
  std::string text_;
  std::uint64_t id_;
};

// Joins a repeated column's name to its number, as in "card#2".
constexpr char kRepeatMark = '#';
std::string_view without_repeat_mark(std::string_view name);

// An immutable list of distinct field names, shared by all maps that have those fields. A shape
// belongs to one `ShapeTable` and so to one thread at a time, which lets it cache without locks.
class Shape {
 public:
  static constexpr int kAbsent = -1;

  std::uint32_t size() const { return size_; }
  std::span<const std::string_view> names() const { return {names_->items, size_}; }
  std::string_view name(std::size_t slot) const { return names_->items[slot]; }
  // Names from a header also match in another letter case, or with outer spaces.
  bool from_header() const { return from_header_; }
  // No name needs escaping in JSON, and each may be read `Arena::kPadding` bytes past its end.
  bool plain_names() const { return plain_names_; }

  int find(std::string_view name) const;
  int find(const FieldName& name) const {
    const std::uint64_t memo = memo_[name.id() % memo_.size()];
    if (memo >> kSlotBits == name.id()) [[likely]] {
      return static_cast<int>(memo & ((1 << kSlotBits) - 1)) - 1;
    }
    return find_and_remember(name);
  }

  // Every slot that could be meant by `name`: in any case, with outer spaces, or as a repeat.
  std::span<const std::uint32_t> find_alike(const FieldName& name) const;

 private:
  friend class ShapeTable;
  static constexpr int kSlotBits = 24;

  // Shared with longer shapes, so that adding a field does not copy the names before it.
  struct Names {
    std::string_view* items;
    std::uint32_t used;
    std::uint32_t capacity;
  };
  struct Alike {
    std::uint64_t name_id;
    std::span<const std::uint32_t> slots;
    const Alike* next;
  };

  int find_exact(std::string_view name) const;
  int find_and_remember(const FieldName& name) const;
  void build_index() const;

  Names* names_ = nullptr;
  Arena* arena_ = nullptr;
  std::uint32_t size_ = 0;
  bool from_header_ = false;
  bool plain_names_ = true;

  mutable std::uint32_t scans_ = 0;
  mutable std::span<std::uint32_t> index_;
  mutable const Alike* alike_ = nullptr;
  mutable const Shape* last_longer_ = nullptr;
  mutable std::array<std::uint64_t, 16> memo_{};
};

// Makes shapes, and gives the same one for the same request.
class ShapeTable {
 public:
  ShapeTable();
  ~ShapeTable();

  // Null when a name repeats.
  const Shape* of(std::span<const std::string_view> names, bool from_header = false);
  // `name` must be new to `shape`.
  const Shape* with(const Shape* shape, std::string_view name) {
    const Shape* longer = shape->last_longer_;
    if (longer != nullptr && longer->name(shape->size()) == name) return longer;
    return shape->last_longer_ = find_longer(shape, name);
  }
  const Shape* without(const Shape* shape, std::uint32_t slot);
  const Shape* first(const Shape* shape, std::uint32_t count);

  // Drops every shape if they have outgrown their budget, as keys that never repeat make them do.
  // No map may be in use.
  void trim();

 private:
  struct Caches;

  const Shape* find_longer(const Shape* shape, std::string_view name);
  Shape* make(Shape::Names* names, std::uint32_t size, bool from_header);
  Shape::Names* make_names(std::span<const std::string_view> names, std::size_t capacity);

  std::unique_ptr<Caches> caches_;
};

}  // namespace headrace
