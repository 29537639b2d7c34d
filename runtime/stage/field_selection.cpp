#include "runtime/stage/field_selection.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>
#include <absl/container/node_hash_map.h>
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "runtime/stage/record_changes.h"

namespace headrace {

struct FieldSelection::Rebuild {
  const Shape* shape = nullptr;
  std::vector<int> from;
  std::vector<int> to;  // The other way round.
  struct Run {
    int first;
    int count;
  };
  std::vector<Run> runs;  // `from` again, by neighbours.
  std::string fault;
  bool changes = false;
  std::uint32_t unmoved = 0;  // How many of the first values stay where they are.
};

struct FieldSelection::Plan {
  std::vector<Slot> slots;
  std::vector<std::uint32_t> picked;
  std::vector<std::pair<std::uint32_t, Node*>> deeper;
  std::optional<Rebuild> rebuild;
  absl::flat_hash_map<std::string, Rebuild> variants;  // Where values change what is picked.
};

// The paths that have matched so far, at one depth.
struct FieldSelection::Node {
  int depth = 0;
  std::vector<int> paths;
  absl::node_hash_map<std::uintptr_t, Plan> plans;  // By a map's shape, or a list's size.
  std::uintptr_t last_key = 0;
  Plan* last_plan = nullptr;
};

struct FieldSelection::Nodes {
  absl::node_hash_map<std::pair<int, std::vector<int>>, Node> all;
};

void Reshape::take(const Value& container, int slot, std::optional<std::string_view> name) {
  from.push_back(slot);
  if (container.is_map()) names.push_back(name ? *name : container.shape()->name(slot));
}

FieldSelection::FieldSelection() : nodes_(std::make_unique<Nodes>()) {}
FieldSelection::~FieldSelection() = default;

FieldSelection& FieldSelection::of(Work& work, const Options& options) {
  auto& selection = work.scratch<FieldSelection>();
  selection.start(work.evaluation, options);
  return selection;
}

// Shapes do not outlast a batch.
void FieldSelection::start(Evaluation& evaluation, const Options& options) {
  options_ = options;
  evaluation_ = &evaluation;
  nodes_->all.clear();
  std::vector<int> paths(options.paths.size());
  std::iota(paths.begin(), paths.end(), 0);
  root_ = node_for(0, std::move(paths));
}

FieldSelection::Node* FieldSelection::node_for(int depth, std::vector<int> paths) {
  Node& node = nodes_->all[{depth, paths}];
  node.depth = depth;
  node.paths = std::move(paths);
  return &node;
}

FieldSelection::Plan& FieldSelection::plan_for(Node& node, const Value& container) {
  const std::size_t size = container.items().size();
  const std::uintptr_t key =
      container.is_map() ? reinterpret_cast<std::uintptr_t>(container.shape()) : 2 * size + 1;
  if (key == node.last_key) return *node.last_plan;
  const auto [entry, is_new] = node.plans.try_emplace(key);
  Plan& plan = entry->second;
  node.last_key = key;
  node.last_plan = &plan;
  if (!is_new) return plan;

  const bool is_all = options_.paths.empty();
  const bool alike =
      options_.with_repeats && container.is_map() && container.shape()->from_header();
  plan.slots.assign(size, is_all ? Slot{0, true} : Slot());
  std::vector<std::vector<int>> going_on(size);
  for (const int index : node.paths) {
    const FieldPath& path = options_.paths[index];
    path.each_slot_of(node.depth, container, alike, [&](std::size_t slot) {
      if (path.depth() > node.depth + 1) {
        going_on[slot].push_back(index);
        plan.slots[slot].leads_on = true;
      } else if (!plan.slots[slot].is_picked()) {
        plan.slots[slot].path = index;
      }
    });
  }
  for (std::uint32_t slot = 0; slot < size; ++slot) {
    if (plan.slots[slot].is_picked()) plan.picked.push_back(slot);
    if (plan.slots[slot].is_picked() && options_.stops_at_picked) plan.slots[slot].leads_on = false;
    if (plan.slots[slot].leads_on)
      plan.deeper.emplace_back(slot, node_for(node.depth + 1, std::move(going_on[slot])));
  }
  return plan;
}

bool FieldSelection::holds_at(const VisitedField& field) {
  evaluation_->field = &field;
  if (!options_.condition) return true;
  return options_.condition->evaluate_condition(*evaluation_) && !evaluation_->failed();
}

FieldSelection::Rebuild FieldSelection::compile(const VisitedField& container,
                                                std::span<const Slot> slots, Decide decide) {
  const Value& value = *container.value;
  Reshape wanted;
  decide(container, slots, wanted);
  Rebuild how{.from = std::move(wanted.from),
              .fault = evaluation_->failed() ? evaluation_->error : std::move(wanted.fault)};
  if (!how.fault.empty()) return how;
  while (how.unmoved < how.from.size() && how.from[how.unmoved] == static_cast<int>(how.unmoved))
    ++how.unmoved;
  how.to.assign(value.items().size(), Reshape::kNull);
  for (int slot = 0; slot < std::ssize(how.from); ++slot) {
    const int old = how.from[slot];
    if (old != Reshape::kNull) how.to[old] = slot;
    if (slot > 0 && old > 0 && old == how.from[slot - 1] + 1) {
      ++how.runs.back().count;
    } else {
      how.runs.push_back({old, 1});
    }
  }
  how.changes = how.unmoved != value.items().size() || how.from.size() != value.items().size();
  if (!value.is_map()) return how;

  how.changes |= !std::ranges::equal(wanted.names, value.shape()->names());
  how.shape = shape_or_fail(wanted.names, value, *evaluation_);
  how.fault = evaluation_->error;
  return how;
}

void FieldSelection::rebuild(const Rebuild& how, Value& container) {
  if (!how.fault.empty()) evaluation_->fail(how.fault);
  if (!how.fault.empty() || !how.changes) return;
  Memory& memory = evaluation_->batch.memory;
  const Value* old = container.items().data();
  if (!container.is_map()) {
    std::vector<Value> items;
    items.reserve(how.from.size());
    for (const int slot : how.from) items.push_back(slot < 0 ? Value() : Value(old[slot]).share());
    container = Value::list(items, memory);
    return;
  }
  Value fresh = Value::map(how.shape, memory, Value::kSpareFields);
  Value* next = fresh.own_items(memory).data();
  for (const auto [first, count] : how.runs) {
    if (count > 1) {
      std::copy_n(old + first, count, next);
    } else {
      *next = first == Reshape::kNull ? Value() : old[first];
    }
    next += count;
  }
  fresh.set_intact_fields(std::min(container.intact_fields(), how.unmoved));
  // Whoever holds the old map still reaches the children, so a change to one must copy it first.
  container = fresh.share();
}

void FieldSelection::reshape(Value& root, Decide decide) {
  if (root.is_container()) {
    reshape_from(*root_, root, {&root}, decide);
  } else {
    evaluation_->fail(fmt::format("the record is {}, and has no fields", type_name(root.type())));
  }
}

void FieldSelection::reshape_from(Node& node, Value& container, const VisitedField& place,
                                  Decide decide) {
  Plan& plan = plan_for(node, container);
  bool is_special = options_.condition.has_value() || options_.decides_each;
  // They go in afterwards, so that the container is copied only once.
  absl::InlinedVector<std::pair<std::uint32_t, Value>, 4> rebuilt;
  for (const auto& [slot, next] : plan.deeper) {
    const Value& old = container.items()[slot];
    if (!old.is_container()) {
      is_special |= !options_.paths.empty();
      continue;
    }
    Value item = Value(old).share();
    reshape_from(*next, item, {&old, &place, slot}, decide);
    if (evaluation_->failed()) return;
    if (item.items().data() != old.items().data() || item.items().size() != old.items().size())
      rebuilt.emplace_back(slot, item);
  }
  if (!is_special && !plan.rebuild) plan.rebuild = compile(place, plan.slots, decide);
  const Rebuild* how = is_special ? rebuild_by_values(plan, place, decide) : &*plan.rebuild;
  if (how == nullptr) return;
  rebuild(*how, container);
  if (evaluation_->failed()) return;
  for (const auto& [slot, item] : rebuilt) {
    if (how->to[slot] != Reshape::kNull)
      container.own_item(how->to[slot], evaluation_->batch.memory) = item;
  }
}

const FieldSelection::Rebuild* FieldSelection::rebuild_by_values(Plan& plan,
                                                                 const VisitedField& place,
                                                                 Decide decide) {
  const std::span<const Value> items = place.value->items();
  std::vector<Slot> slots = plan.slots;
  for (const auto& [slot, next] : plan.deeper) slots[slot].leads_on = items[slot].is_container();
  for (const std::uint32_t slot : plan.picked) {
    if (!holds_at({&items[slot], &place, slot})) slots[slot].path = -1;
  }
  if (evaluation_->failed()) return nullptr;
  // Records mostly differ in only a few ways.
  std::string variant;
  for (const Slot& slot : slots)
    variant += static_cast<char>(int{slot.is_picked()} + 2 * int{slot.leads_on});
  const auto [entry, is_new] = plan.variants.try_emplace(std::move(variant));
  if (is_new || options_.decides_each) entry->second = compile(place, slots, decide);
  return &entry->second;
}

void FieldSelection::change(Value& root, absl::FunctionRef<void(Value&, int depth)> change) {
  if (root.is_container()) change_from(*root_, root, {&root}, change);
}

void FieldSelection::change_from(Node& node, Value& container, const VisitedField& place,
                                 absl::FunctionRef<void(Value&, int depth)> change) {
  const Plan& plan = plan_for(node, container);
  Memory& memory = evaluation_->batch.memory;
  for (const auto& [slot, next] : plan.deeper) {
    if (!container.items()[slot].is_container()) continue;
    Value& item = container.own_item(slot, memory);
    change_from(*next, item, {&item, &place, slot}, change);
    if (evaluation_->failed()) return;
  }
  for (const std::uint32_t slot : plan.picked) {
    if (options_.paths.empty() && container.items()[slot].is_container()) continue;
    VisitedField field{&container.items()[slot], &place, slot};
    if (holds_at(field)) {
      Value& item = container.own_item(slot, memory);
      field.value = &item;
      change(item, node.depth + 1);
    }
    if (!evaluation_->failed()) continue;
    evaluation_->error = fmt::format("{}: {}", field.path(), evaluation_->error);
    return;
  }
}

std::vector<FieldPath> selection_setting(Settings& settings, Setting setting) {
  const std::string key = setting.key;
  std::vector<FieldPath> paths = settings.fields(std::move(setting));
  if (std::ranges::any_of(paths, &FieldPath::is_root))
    settings.problem(key, "'/' is the whole record, not a field", "`/*` is each of its fields.");
  return paths;
}

std::optional<Expression> field_condition_setting(Settings& settings) {
  const Expression condition = settings.condition(
      {.key = "when",
       .help = "Only where this is true, such as `${empty f:value()}`. If not given: always.",
       .fallback = "",
       .visits_fields = true});
  return settings.given("when") ? std::optional(condition) : std::nullopt;
}

}  // namespace headrace
