#include "runtime/stage/field_use.h"

#include <algorithm>

#include "record/text.h"

namespace headrace {
namespace {

// By its words alone, since a match too many only means that less is checked.
bool allows_for_absence(const Expression& expression) {
  static const Regex words(R"((?i)\b(null|empty|exists|isNull\w*|\w+OrDefault)\b)");
  std::string_view found;
  return words.search(text::make_valid(expression.source()), 0, {&found, 1});
}

}  // namespace

FieldUse only_needs(std::vector<FieldPath> paths) {
  return {.needs = std::move(paths), .others = FieldUse::Others::Kept};
}

void need_fields_of(const Expression& expression, FieldUse& use) {
  if (allows_for_absence(expression)) return;
  for (FieldPath& path : expression.fields_read()) {
    const std::optional<std::string> name = first_name(path);
    const auto may_add_it = [&](const FieldPath& added) {
      const std::optional<std::string> added_name = first_name(added);
      return !added_name || loosely(*added_name) == loosely(*name);
    };
    if (name && std::ranges::none_of(use.adds, may_add_it)) use.needs.push_back(std::move(path));
  }
}

void add_test(const Expression& condition, FieldUse& use) {
  need_fields_of(condition, use);
  use.others = FieldUse::Others::Kept;
  if (!use.reads) use.reads.emplace();
  use.reads->append_range(condition.fields_read());
}

std::optional<std::string> first_name(const FieldPath& path) {
  if (path.depth() > 1) return first_name(path.parent());
  const FieldName* name = path.name();
  return name != nullptr ? std::optional(name->text()) : std::nullopt;
}

std::string loosely(std::string_view name) {
  const std::string folded = text::fold(name);
  std::string_view base = folded;
  while (without_repeat_mark(base) != base) base = without_repeat_mark(base);
  return text::fold(base);
}

}  // namespace headrace
