#include "expr/drift_state.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "expr/field_type.h"

namespace headrace {
namespace {

using Aspect = DriftState::Aspect;

constexpr std::string_view kMissing = "missing";
constexpr std::array<std::string_view, 4> kAspectNames{"size", "names", "order", "type"};

// Empty where the field has a size or names to compare.
std::string_view word_for(Aspect aspect, const Value* field) {
  if (field == nullptr || field->is_null()) return kMissing;
  if (aspect == Aspect::Type) {
    // An integer that outgrows 32 bits has not changed its type.
    return field->type() == Type::Integer ? "LONG" : expr::field_type(*field);
  }
  if (aspect == Aspect::Size) return field->is_container() ? "" : "no list or map";
  return field->is_map() ? "" : "no map";
}

std::vector<std::string> only_in(std::vector<std::string> these, std::vector<std::string> others) {
  std::ranges::sort(these);
  std::ranges::sort(others);
  std::vector<std::string> result;
  std::ranges::set_difference(these, others, std::back_inserter(result));
  return result;
}

}  // namespace

// Empty if the two differ in no way that counts.
std::string DriftState::describe_change(Aspect aspect, const Look& before, const Look& now) {
  if (aspect == Aspect::Names && before.word.empty() && now.word.empty()) {
    std::vector<std::string> changes;
    for (const std::string& name : only_in(now.names, before.names))
      changes.push_back(name + " was added");
    for (const std::string& name : only_in(before.names, now.names))
      changes.push_back(name + " was removed");
    return fmt::format("{}", fmt::join(changes, ", "));
  }
  const auto spell = [&](const Look& look) {
    if (!look.word.empty()) return std::string(look.word);
    return aspect == Aspect::Size ? std::to_string(look.size)
                                  : fmt::format("[{}]", fmt::join(look.names, ", "));
  };
  return fmt::format("was {}, is {}", spell(before), spell(now));
}

bool DriftState::has_changed(Aspect aspect, const FieldPath& path, const Value& root,
                             bool ignore_missing) {
  const Value* field = path.find(root);
  Look look{.word = word_for(aspect, field)};
  if (ignore_missing && look.word == kMissing) return false;
  Seen& seen = seen_[static_cast<std::size_t>(aspect)][path.text()];
  if (seen.record == record_) return seen.changed;
  const bool is_first = std::exchange(seen.record, record_) == 0;

  if (look.word.empty()) look.size = field->items().size();
  const std::size_t name_count = aspect == Aspect::Size ? 0 : look.size;
  bool is_same = !is_first && look.word == seen.look.word && look.size == seen.look.size;
  for (std::size_t slot = 0; is_same && slot < name_count; ++slot) {
    is_same = field->shape()->name(slot) == seen.look.names[slot];
  }
  if (is_same) return seen.changed = false;

  for (std::size_t slot = 0; slot < name_count; ++slot) {
    look.names.emplace_back(field->shape()->name(slot));
  }
  const std::string change = is_first ? "" : describe_change(aspect, seen.look, look);
  seen.look = std::move(look);
  seen.changed = !change.empty();
  if (seen.changed) {
    info += fmt::format("{}the {} of {} changed: {}", info.empty() ? "" : "; ",
                        kAspectNames[static_cast<std::size_t>(aspect)],
                        path.is_root() ? "/" : path.text(), change);
  }
  return seen.changed;
}

}  // namespace headrace
