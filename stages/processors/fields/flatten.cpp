#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "runtime/stage/catalogue.h"
#include "runtime/stage/record_changes.h"

namespace headrace {
namespace {

// Joins each name once in a batch, and finds a record's shape by which of them it has.
class Flattener {
 public:
  Flattener(const std::string& separator, Evaluation& evaluation)
      : separator_(separator), evaluation_(evaluation) {}

  // If there are any paths in `only`, other fields stay as they are.
  Value flatten(const Value& container, const std::vector<FieldPath>& only) {
    leaves_.clear();
    values_.clear();
    const std::span<Name* const> names = children_of(root_, container, &only);
    for (std::size_t slot = 0; slot < names.size(); ++slot)
      add(*names[slot], container.items()[slot]);
    if (leaves_ != last_leaves_ || last_shape_ == nullptr) {
      const Shape*& shape = shapes_[last_leaves_ = leaves_];
      last_shape_ = shape = shape != nullptr ? shape : make_shape(container);
    }
    if (last_shape_ == nullptr) return {};
    Value flat = Value::map(last_shape_, evaluation_.batch.memory, Value::kSpareFields);
    std::ranges::copy(values_, flat.own_items(evaluation_.batch.memory).begin());
    return flat;
  }

 private:
  struct Name {
    std::string text;
    bool opens = true;
    absl::flat_hash_map<const Shape*, std::vector<Name*>> children;  // Null for a list.
    const Shape* last_shape = nullptr;
    std::span<Name* const> last_children;
  };

  std::span<Name* const> children_of(Name& parent, const Value& container,
                                     const std::vector<FieldPath>* only) {
    const Shape* shape = container.is_map() ? container.shape() : nullptr;
    const std::size_t size = container.items().size();
    if (shape == parent.last_shape && size <= parent.last_children.size())
      return parent.last_children.first(size);
    std::vector<Name*>& children = parent.children[shape];
    const bool is_selective = only != nullptr && !only->empty();
    const std::size_t known = children.size();
    for (std::size_t slot = known; slot < size; ++slot) {
      const std::string step =
          shape != nullptr ? std::string(shape->name(slot)) : std::to_string(slot);
      children.push_back(&names_.emplace_back(
          Name{&parent == &root_ ? step : parent.text + separator_ + step, !is_selective}));
    }
    if (is_selective && known < size) {
      for (const FieldPath& path : *only)
        path.each_slot_of(0, container, false,
                          [&](std::size_t slot) { children[slot]->opens = true; });
    }
    parent.last_shape = shape;
    parent.last_children = children;
    return parent.last_children.first(size);
  }

  void add(Name& name, const Value& value) {
    if (!value.is_container() || !name.opens || value.items().empty()) {
      leaves_.push_back(&name);
      values_.push_back(Value(value).share());
      return;
    }
    const std::span<Name* const> names = children_of(name, value, nullptr);
    for (std::size_t slot = 0; slot < names.size(); ++slot) add(*names[slot], value.items()[slot]);
  }

  const Shape* make_shape(const Value& container) {
    std::vector<std::string_view> names;
    absl::flat_hash_set<std::string_view> seen;
    for (const Name* leaf : leaves_) {
      if (seen.insert(names.emplace_back(leaf->text)).second) continue;
      evaluation_.fail(fmt::format("two fields would both be named '{}'", leaf->text));
      return nullptr;
    }
    return evaluation_.batch.memory.shapes.of(
        names, container.is_map() && container.shape()->from_header());
  }

  const std::string& separator_;
  Evaluation& evaluation_;
  Name root_;
  std::deque<Name> names_;
  std::vector<const Name*> leaves_;
  std::vector<Value> values_;
  absl::flat_hash_map<std::vector<const Name*>, const Shape*> shapes_;
  std::vector<const Name*> last_leaves_;
  const Shape* last_shape_ = nullptr;
};

class Flatten final : public Processor {
 public:
  static constexpr StageInfo kInfo{.type = "flatten",
                                   .summary =
                                       "Makes a field of each value in nested maps and lists, such "
                                       "as `user.tags.0`. An empty one stays.",
                                   .example = "separator: _"};

  explicit Flatten(Settings& settings) {
    only_ = settings.fields({.key = "fields",
                             .help = "Only these of the record's own fields. If not given: all.",
                             .fallback = ""});
    if (std::ranges::any_of(only_, [](const FieldPath& path) { return path.depth() != 1; }))
      settings.problem("fields", "each is one of the record's own fields, such as /user");
    separator_ = settings.text({.key = "separator", .help = "Joins the names.", .fallback = "."});
    traits.derives.emplace_back(FieldPath(), only_.empty() ? std::vector{FieldPath()} : only_);
  }

  void process(Work& work) override {
    Flattener flattener(separator_, work.evaluation);
    change_each(work, "FLATTEN", [&](Record& record) {
      if (record.root.is_container()) record.root = flattener.flatten(record.root, only_);
    });
  }

 private:
  std::vector<FieldPath> only_;
  std::string separator_;
};

const Registered<Flatten> kRegistered;

}  // namespace
}  // namespace headrace
