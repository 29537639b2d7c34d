#include "record/shape.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <bit>
#include <mutex>
#include <vector>

#include "record/text.h"

namespace headrace {
namespace {

constexpr std::size_t kShapeBudget = std::size_t{1} << 20;

// Equal names share an id, and so a place in each shape's memo. Names that are computed from
// records may never repeat, so only the first few thousand are remembered.
std::uint64_t id_for(const std::string& name) {
  constexpr std::size_t kMostRemembered = 4096;
  constexpr std::size_t kLongestRemembered = 256;
  static std::mutex mutex;
  static absl::flat_hash_map<std::string, std::uint64_t> ids;
  static std::uint64_t last = 0;
  const std::lock_guard lock(mutex);
  if (const auto known = ids.find(name); known != ids.end()) return known->second;
  if (ids.size() < kMostRemembered && name.size() <= kLongestRemembered)
    ids.emplace(name, last + 1);
  return ++last;
}

bool is_plain(std::string_view name) { return std::ranges::none_of(name, text::needs_json_escape); }

}  // namespace

std::string_view without_repeat_mark(std::string_view name) {
  const std::size_t mark = name.find_last_not_of("0123456789");
  const bool repeat = mark < name.size() && mark + 1 < name.size() && name[mark] == kRepeatMark;
  return repeat ? name.substr(0, mark) : name;
}

FieldName::FieldName(std::string text) : text_(std::move(text)), id_(id_for(text_)) {}

void Shape::build_index() const {
  const std::size_t buckets = std::bit_ceil(std::size_t{size_} * 2);
  index_ = {arena_->allocate<std::uint32_t>(buckets), buckets};
  std::ranges::fill(index_, 0);
  for (std::uint32_t slot = 0; slot < size_; ++slot) {
    std::size_t bucket = absl::HashOf(name(slot));
    while (index_[bucket & (buckets - 1)] != 0) ++bucket;
    index_[bucket & (buckets - 1)] = slot + 1;
  }
}

int Shape::find_exact(std::string_view wanted) const {
  // An index pays only for a wide shape that is searched often.
  if (index_.empty() && size_ > 16 && ++scans_ > 16) build_index();
  if (index_.empty()) {
    const auto found = std::ranges::find(names(), wanted);
    return found == names().end() ? kAbsent : static_cast<int>(found - names().begin());
  }
  for (std::size_t bucket = absl::HashOf(wanted);; ++bucket) {
    const int slot = static_cast<int>(index_[bucket & (index_.size() - 1)]) - 1;
    if (slot == kAbsent || name(slot) == wanted) return slot;
  }
}

int Shape::find(std::string_view wanted) const {
  const int exact = find_exact(wanted);
  if (exact != kAbsent || !from_header_) return exact;
  const std::string folded = text::fold(wanted);
  for (std::uint32_t slot = 0; slot < size_; ++slot) {
    if (text::fold(name(slot)) == folded) return static_cast<int>(slot);
  }
  return kAbsent;
}

int Shape::find_and_remember(const FieldName& wanted) const {
  const int slot = find(wanted.text());
  memo_[wanted.id() % memo_.size()] = wanted.id() << kSlotBits | static_cast<unsigned>(slot + 1);
  return slot;
}

std::span<const std::uint32_t> Shape::find_alike(const FieldName& wanted) const {
  for (const Alike* known = alike_; known != nullptr; known = known->next) {
    if (known->name_id == wanted.id()) return known->slots;
  }
  const std::string folded = text::fold(wanted.text());
  std::vector<std::uint32_t> slots;
  for (std::uint32_t slot = 0; slot < size_; ++slot) {
    const std::string_view base = without_repeat_mark(name(slot));
    if (text::fold(name(slot)) == folded || (base != name(slot) && text::fold(base) == folded)) {
      slots.push_back(slot);
    }
  }
  auto* kept = arena_->allocate<std::uint32_t>(slots.size());
  std::ranges::copy(slots, kept);
  alike_ = new (arena_->allocate<Alike>()) Alike{wanted.id(), {kept, slots.size()}, alike_};
  return alike_->slots;
}

// With its hash, which is then worked out only once.
struct NameList {
  NameList(std::span<const std::string_view> names, bool from_header)
      : names(names), from_header(from_header) {
    for (const std::string_view name : names)
      hash = absl::HashOf(hash, absl::string_view(name.data(), name.size()));
  }

  bool operator==(const NameList& other) const {
    return hash == other.hash && from_header == other.from_header &&
           std::ranges::equal(names, other.names);
  }
  template <typename State>
  friend State AbslHashValue(State state, const NameList& list) {
    return State::combine(std::move(state), list.hash);
  }

  std::span<const std::string_view> names;
  bool from_header;
  std::size_t hash = 0;
};

namespace {

bool has_repeats(std::span<const std::string_view> names) {
  constexpr std::size_t kFew = 16;
  if (names.size() > kFew)
    return absl::flat_hash_set<std::string_view>(names.begin(), names.end()).size() < names.size();
  for (std::size_t at = 1; at < names.size(); ++at) {
    if (std::ranges::contains(names.first(at), names[at])) return true;
  }
  return false;
}

}  // namespace

struct ShapeTable::Caches {
  Arena arena;
  absl::flat_hash_map<NameList, const Shape*> by_names;
  absl::flat_hash_map<std::pair<const Shape*, std::string_view>, const Shape*> longer;
  absl::flat_hash_map<std::pair<const Shape*, std::uint32_t>, const Shape*> shorter;
  absl::flat_hash_map<std::pair<const Shape*, std::uint32_t>, const Shape*> prefixes;
};

ShapeTable::ShapeTable() : caches_(std::make_unique<Caches>()) {}
ShapeTable::~ShapeTable() = default;

void ShapeTable::trim() {
  if (caches_->arena.bytes_used() <= kShapeBudget) return;
  caches_->arena.reset();
  caches_->by_names.clear();
  caches_->longer.clear();
  caches_->shorter.clear();
  caches_->prefixes.clear();
}

Shape::Names* ShapeTable::make_names(std::span<const std::string_view> names,
                                     std::size_t capacity) {
  auto* items = caches_->arena.allocate<std::string_view>(capacity);
  std::uninitialized_copy(names.begin(), names.end(), items);
  return new (caches_->arena.allocate<Shape::Names>()) Shape::Names{
      items, static_cast<std::uint32_t>(names.size()), static_cast<std::uint32_t>(capacity)};
}

Shape* ShapeTable::make(Shape::Names* names, std::uint32_t size, bool from_header) {
  auto* shape = new (caches_->arena.allocate<Shape>()) Shape;
  shape->names_ = names;
  shape->arena_ = &caches_->arena;
  shape->size_ = size;
  shape->from_header_ = from_header;
  return shape;
}

const Shape* ShapeTable::of(std::span<const std::string_view> names, bool from_header) {
  NameList list(names, from_header);
  const auto found = caches_->by_names.find(list);
  if (found != caches_->by_names.end()) return found->second;
  if (has_repeats(names)) return nullptr;
  Shape::Names* kept = make_names(names, names.size());
  for (std::string_view& name : std::span(kept->items, names.size()))
    name = caches_->arena.copy(name);
  Shape* shape = make(kept, kept->used, from_header);
  shape->plain_names_ = std::ranges::all_of(names, is_plain);
  list.names = shape->names();
  caches_->by_names.emplace(list, shape);
  return shape;
}

const Shape* ShapeTable::find_longer(const Shape* shape, std::string_view name) {
  const auto found = caches_->longer.find(std::pair(shape, name));
  if (found != caches_->longer.end()) return found->second;
  Shape::Names* names = shape->names_;
  if (names->used != shape->size() || names->used == names->capacity) {
    names = make_names(shape->names(), std::size_t{shape->size()} * 3 / 2 + 2);
  }
  name = caches_->arena.copy(name);
  names->items[names->used++] = name;
  Shape* longer = make(names, names->used, shape->from_header());
  longer->plain_names_ = shape->plain_names() && is_plain(name);
  caches_->longer.emplace(std::pair(shape, name), longer);
  return longer;
}

const Shape* ShapeTable::without(const Shape* shape, std::uint32_t slot) {
  const Shape*& shorter = caches_->shorter[{shape, slot}];
  if (shorter == nullptr) {
    Shape::Names* names = make_names(shape->names(), shape->size());
    std::shift_left(names->items + slot, names->items + names->used--, 1);
    Shape* made = make(names, names->used, shape->from_header());
    made->plain_names_ = shape->plain_names();
    shorter = made;
  }
  return shorter;
}

const Shape* ShapeTable::first(const Shape* shape, std::uint32_t count) {
  const Shape*& prefix = caches_->prefixes[{shape, count}];
  if (prefix == nullptr) {
    Shape* made = make(shape->names_, count, shape->from_header());
    made->plain_names_ = shape->plain_names();
    prefix = made;
  }
  return prefix;
}

}  // namespace headrace
