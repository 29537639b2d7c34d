#pragma once

#include <absl/functional/function_ref.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/settings/settings.h"
#include "runtime/stage/work.h"

namespace headrace {

// How a map or list is rebuilt from its own values.
struct Reshape {
  static constexpr int kNull = -1;

  std::vector<std::string_view> names;  // For a map. They must last as long as the batch.
  std::vector<int> from;                // The slot of each value.
  std::string fault;                    // Why it cannot be done.

  // `name` stands for that of `slot`, if it is given.
  void take(const Value& container, int slot, std::optional<std::string_view> name = {});
};

// The fields that some paths pick in the records of one batch.
//
// Which slots those are, and what a stage makes of them, is worked out once for each shape. So the
// cost for each record is little more than a copy of its values.
class FieldSelection : public Scratch {
 public:
  struct Slot {
    int path = -1;          // The first that ends here.
    bool leads_on = false;  // One goes on into the map or list here.
    bool is_picked() const { return path >= 0; }
  };
  using Decide =
      absl::FunctionRef<void(const VisitedField& container, std::span<const Slot>, Reshape&)>;

  struct Options {
    // None is the root. With no paths, every field at any depth is picked.
    std::span<const FieldPath> paths;
    // A picked field counts only where this holds.
    std::optional<Expression> condition;
    // A header's name also picks the repeats of its column.
    bool with_repeats = false;
    // A picked field is taken whole, and no other path goes on into it.
    bool stops_at_picked = false;
    // What is decided depends on values, not on names alone.
    bool decides_each = false;
  };

  // The stage's own, ready for this batch.
  static FieldSelection& of(Work& work, const Options& options);
  FieldSelection();
  ~FieldSelection() override;
  // For a stage that has several.
  void start(Evaluation& evaluation, const Options& options);

  // Rebuilds each map and list that the paths reach, innermost first.
  void reshape(Value& root, Decide decide);
  // Calls `change` for each picked field, with `Evaluation::field` at it. With no paths, that is
  // each field that is no map or list. Stops at a failure.
  void change(Value& root, absl::FunctionRef<void(Value&, int depth)> change);

 private:
  struct Node;
  struct Plan;
  struct Rebuild;

  Node* node_for(int depth, std::vector<int> paths);
  Plan& plan_for(Node& node, const Value& container);
  bool holds_at(const VisitedField& field);
  Rebuild compile(const VisitedField& container, std::span<const Slot> slots, Decide decide);
  const Rebuild* rebuild_by_values(Plan& plan, const VisitedField& place, Decide decide);
  void rebuild(const Rebuild& how, Value& container);
  void reshape_from(Node& node, Value& container, const VisitedField& place, Decide decide);
  void change_from(Node& node, Value& container, const VisitedField& place,
                   absl::FunctionRef<void(Value&, int depth)> change);

  Options options_;
  Evaluation* evaluation_ = nullptr;
  Node* root_ = nullptr;
  struct Nodes;
  std::unique_ptr<Nodes> nodes_;
};

// Reads a list of paths for a selection.
std::vector<FieldPath> selection_setting(Settings& settings, Setting setting);
// Reads its optional condition, `when`.
std::optional<Expression> field_condition_setting(Settings& settings);

}  // namespace headrace
