#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "runtime/stage/catalogue.h"
#include "runtime/stage/record_changes.h"

namespace headrace {
namespace {

// Gathers a record's values, and finds their shape by the record's outline: the shape or size of
// each map and list that is opened, and where it stands. So names are joined once in a batch.
class Flattener {
 public:
  // If there are any paths in `only`, other fields stay as they are.
  Flattener(const std::string& separator, const std::vector<FieldPath>& only,
            Evaluation& evaluation)
      : separator_(separator), only_(only), evaluation_(evaluation) {}

  void flatten(Value& root) {
    if (root.is_map() && std::ranges::none_of(root.items(), &Value::is_container)) return;
    choose(root);
    outline_.clear();
    count_ = 0;
    gather(root, 0, true);
    const Shape*& shape = shapes_[outline_];
    if (shape == nullptr) shape = make_shape(root);
    if (shape == nullptr) return;
    root = Value::map(shape, evaluation_.batch.memory, Value::kSpareFields);
    std::copy_n(values_.data(), count_, root.own_items(evaluation_.batch.memory).data());
  }

 private:
  static std::uintptr_t key_of(const Value& container) {
    return container.is_map() ? reinterpret_cast<std::uintptr_t>(container.shape())
                              : 2 * container.items().size() + 1;
  }

  void choose(const Value& root) {
    if (only_.empty() || std::exchange(chosen_for_, key_of(root)) == key_of(root)) return;
    chosen_.assign(root.items().size(), false);
    for (const FieldPath& path : only_)
      path.each_slot_of(0, root, false, [&](std::size_t slot) { chosen_[slot] = true; });
  }

  bool opens(const Value& item, std::size_t slot, bool in_root) const {
    return item.is_container() && !item.items().empty() &&
           (!in_root || only_.empty() || chosen_[slot]);
  }

  void gather(const Value& container, std::uintptr_t place, bool is_root) {
    outline_.push_back(place);
    outline_.push_back(key_of(container));
    const std::uintptr_t number = outline_.size();
    const std::span<const Value> items = container.items();
    for (std::size_t slot = 0; slot < items.size(); ++slot) {
      if (opens(items[slot], slot, is_root)) {
        gather(items[slot], number << 32U | slot, false);
        continue;
      }
      if (count_ == values_.size()) values_.resize(2 * count_ + 16);
      values_[count_++] = Value(items[slot]).share();
    }
  }

  void add_names(const Value& container, const std::string& prefix, bool is_root,
                 std::vector<std::string>& names) const {
    for (std::size_t slot = 0; slot < container.items().size(); ++slot) {
      std::string name = prefix + (container.is_map() ? std::string(container.shape()->name(slot))
                                                      : std::to_string(slot));
      if (opens(container.items()[slot], slot, is_root)) {
        add_names(container.items()[slot], name + separator_, false, names);
      } else {
        names.push_back(std::move(name));
      }
    }
  }

  const Shape* make_shape(const Value& root) {
    std::vector<std::string> names;
    add_names(root, "", true, names);
    return shape_or_fail(std::vector<std::string_view>(names.begin(), names.end()), root,
                         evaluation_);
  }

  const std::string& separator_;
  const std::vector<FieldPath>& only_;
  Evaluation& evaluation_;
  std::vector<bool> chosen_;
  std::uintptr_t chosen_for_ = 0;
  std::vector<std::uintptr_t> outline_;
  std::vector<Value> values_;
  std::size_t count_ = 0;
  absl::flat_hash_map<std::vector<std::uintptr_t>, const Shape*> shapes_;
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
    Flattener flattener(separator_, only_, work.evaluation);
    change_each(work, "FLATTEN", [&](Record& record) {
      if (record.root.is_container()) flattener.flatten(record.root);
    });
  }

 private:
  std::vector<FieldPath> only_;
  std::string separator_;
};

const Registered<Flatten> kFlatten;

}  // namespace
}  // namespace headrace
