#include <fmt/format.h>

#include <algorithm>

#include "runtime/stage/catalogue.h"
#include "runtime/stage/field_selection.h"
#include "runtime/stage/record_changes.h"

namespace headrace {
namespace {

class OrderFields final : public Processor {
 public:
  static constexpr StageInfo kInfo{
      .type = "order_fields",
      .summary = "Puts a record's fields in a given order, as for CSV output.",
      .example = "fields: [/id, /name, /price_*]\nothers: drop"};

  explicit OrderFields(Settings& settings) {
    paths_ = selection_setting(settings, {.key = "fields", .help = "The first fields, in order."});
    if (std::ranges::any_of(paths_, [](const FieldPath& path) { return path.depth() > 1; }))
      settings.problem("fields", "only the record's own fields are ordered",
                       "Use `flatten` first.");
    others_ = settings.choice<Others>(
        {.key = "others",
         .help = "Any other field comes after them, is removed, or rejects the record.",
         .fallback = "keep",
         .choices = {"keep", "drop", "error"}});
    missing_ = settings.choice<Missing>(
        {.key = "on_missing",
         .help = "A missing field is added as null, is left out, or rejects the record.",
         .fallback = "add",
         .choices = {"add", "skip", "error"}});
  }

  void process(Work& work) override {
    FieldSelection& selection = FieldSelection::of(work, {.paths = paths_});
    const auto order = [this](auto&&... all) { decide(all...); };
    change_each(work, "ORDER_FIELDS",
                [&](Record& record) { selection.reshape(record.root, order); });
  }

 private:
  enum class Others : std::uint8_t { Keep, Drop, Error };
  enum class Missing : std::uint8_t { Add, Skip, Error };

  void decide(const VisitedField& record, std::span<const FieldSelection::Slot> slots,
              Reshape& result) const {
    const Value& root = *record.value;
    // The last is for those that no path picks.
    std::vector<std::vector<int>> by_path(paths_.size() + 1);
    for (int slot = 0; slot < std::ssize(slots); ++slot)
      by_path[slots[slot].is_picked() ? slots[slot].path : paths_.size()].push_back(slot);

    for (std::size_t index = 0; index < paths_.size(); ++index) {
      for (const int slot : by_path[index]) result.take(root, slot);
      const FieldPath& path = paths_[index];
      if (path.name() == nullptr || path.find(root) != nullptr) continue;
      if (missing_ == Missing::Add) result.take(root, Reshape::kNull, path.name()->text());
      if (missing_ == Missing::Error)
        result.fault = fmt::format("the field {} is missing", path.text());
    }
    for (const int slot : by_path.back()) {
      if (others_ == Others::Keep) result.take(root, slot);
      if (others_ != Others::Error) continue;
      result.fault =
          fmt::format("the field {} is not listed",
                      VisitedField{nullptr, &record, static_cast<std::uint32_t>(slot)}.path());
    }
  }

  std::vector<FieldPath> paths_;
  Others others_;
  Missing missing_;
};

const Registered<OrderFields> kOrderFields;

}  // namespace
}  // namespace headrace
