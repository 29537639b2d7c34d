#include <fmt/format.h>

#include <algorithm>

#include "runtime/stage/catalogue.h"
#include "runtime/stage/field_selection.h"
#include "runtime/stage/record_changes.h"
#include "stages/processors/fields/computed_names.h"

namespace headrace {
namespace {

class RenameFields final : public Processor {
 public:
  static constexpr StageInfo kInfo{
      .type = "rename_fields",
      .summary =
          "Renames fields where they stand, or moves them. All at once, so two can swap names.",
      .example = "fields:\n  /fare: /fare_amount\n  /user/id: /user_id"};

  explicit RenameFields(Settings& settings) {
    settings.field_groups(
        {.key = "fields",
         .help = "Each field's path, and its new one. A missing field is no error.",
         .fallback = ""},
        "to", [&](const FieldPath& from, Settings& entry) { read_entry(from, entry); });
    read_pattern(settings);
    overwrites_ = settings.flag(
        {.key = "overwrite",
         .help = "Replaces a field that has the new name, which otherwise rejects the record.",
         .fallback = "false"});
  }

  void process(Work& work) override {
    FieldSelection& selection = FieldSelection::of(work, {.paths = from_});
    const auto rename = [&](auto&&... all) { decide(work.evaluation, all...); };
    std::vector<std::pair<const FieldPath*, Value>> moving;
    change_each(work, "RENAME_FIELDS", [&](Record& record) {
      moving.clear();
      for (const std::size_t index : moves_) {
        if (const Value* value = from_[index].find(record.root))
          moving.emplace_back(&to_[index], *value);
      }
      selection.reshape(record.root, rename);
      for (const auto& [to, value] : moving) {
        if (!overwrites_ && to->find(record.root) != nullptr)
          work.evaluation.fail(fmt::format("the field {} exists already", to->text()));
        assign(*to, value, record, work.evaluation);
      }
    });
  }

 private:
  void read_entry(const FieldPath& from, Settings& entry) {
    const FieldPath to = entry.field({.key = "to", .help = "The new path."});
    if (!entry.sound()) return;
    const bool stays = from.parent().text() == to.parent().text();
    if (from.name() == nullptr || to.name() == nullptr ||
        (!stays && (from.has_wildcards() || to.has_wildcards()))) {
      entry.problem("to", "both paths end in a name, and only a field with no wildcard can move",
                    "To rename many fields, use `pattern`.");
    }
    if (!stays) moves_.push_back(from_.size());
    from_.push_back(from);
    to_.push_back(to);
    traits.derives.emplace_back(to, std::vector{from});
  }

  void read_pattern(Settings& settings) {
    const std::string pattern = settings.text(
        {.key = "pattern",
         .help = "Instead of `fields`: each of the record's own fields whose whole name matches.",
         .fallback = "",
         .kind = "regex"});
    const std::string to =
        settings.text({.key = "to",
                       .help = "With `pattern`: the new name, in which `$1` is the first group.",
                       .fallback = ""});
    if (!settings.sound()) return;
    if (pattern.empty() != to.empty() || pattern.empty() == from_.empty())
      return settings.problem("fields", "give either `fields`, or `pattern` and `to`");
    if (pattern.empty()) return;
    try {
      const Regex checked(pattern);
      const std::string whole = fmt::format("^(?:{})$", pattern);
      const Scope scope{.parameters = {{"whole", Value::text(whole)}, {"to", Value::text(to)}},
                        .has_field = true};
      computed_ = Expression::compile("${str:replaceAll(f:name(), whole, to)}", scope);
    } catch (const SyntaxError& error) {
      settings.problem("pattern", error.what(), error.hint);
    }
    from_ = {FieldPath::parse("/*")};
    traits.derives.emplace_back(FieldPath(), std::vector{FieldPath()});
  }

  void decide(Evaluation& evaluation, const VisitedField& container,
              std::span<const FieldSelection::Slot> slots, Reshape& result) const {
    const Value& value = *container.value;
    if (computed_) rename_by(*computed_, evaluation, container, slots, result);
    for (int slot = 0; !computed_ && slot < std::ssize(slots); ++slot) {
      const int path = slots[slot].path;
      if (path < 0) result.take(value, slot);
      if (path >= 0 && !std::ranges::contains(moves_, path))
        result.take(value, slot, to_[path].name()->text());
    }
    if (overwrites_ && value.is_map()) drop_overwritten(*value.shape(), result);
  }

  static void drop_overwritten(const Shape& shape, Reshape& result) {
    std::set<std::string_view> given;
    for (std::size_t at = 0; at < result.from.size(); ++at) {
      if (result.names[at] != shape.name(result.from[at])) given.insert(result.names[at]);
    }
    Reshape kept;
    for (std::size_t at = 0; at < result.from.size(); ++at) {
      if (result.names[at] == shape.name(result.from[at]) && given.contains(result.names[at]))
        continue;
      kept.names.push_back(result.names[at]);
      kept.from.push_back(result.from[at]);
    }
    result = std::move(kept);
  }

  std::vector<FieldPath> from_;
  std::vector<FieldPath> to_;
  std::vector<std::size_t> moves_;  // Those that go to another map.
  std::optional<Expression> computed_;
  bool overwrites_;
};

const Registered<RenameFields> kRenameFields;

}  // namespace
}  // namespace headrace
