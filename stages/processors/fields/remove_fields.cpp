#include "runtime/stage/catalogue.h"
#include "runtime/stage/field_selection.h"
#include "runtime/stage/record_changes.h"

namespace headrace {
namespace {

class RemoveFields final : public Processor {
 public:
  static constexpr StageInfo kInfo{
      .type = "remove_fields",
      .summary = "Removes fields, and the repeats of their columns. A missing one is no error.",
      .example = "fields: [/password, '/items[*]/cost', /debug_*]"};

  explicit RemoveFields(Settings& settings)
      : paths_(selection_setting(settings, {.key = "fields", .help = "The fields to remove."})),
        options_{
            .paths = paths_, .condition = field_condition_setting(settings), .with_repeats = true} {
    traits.fields.others = FieldUse::Others::Kept;
  }

  void process(Work& work) override {
    FieldSelection& selection = FieldSelection::of(work, options_);
    change_each(work, "REMOVE_FIELDS",
                [&](Record& record) { selection.reshape(record.root, decide); });
  }

 private:
  static void decide(const VisitedField& container, std::span<const FieldSelection::Slot> slots,
                     Reshape& result) {
    for (int slot = 0; slot < std::ssize(slots); ++slot) {
      if (!slots[slot].is_picked()) result.take(*container.value, slot);
    }
  }

  std::vector<FieldPath> paths_;
  FieldSelection::Options options_;
};

const Registered<RemoveFields> kRemoveFields;

}  // namespace
}  // namespace headrace
