#include "runtime/stage/catalogue.h"
#include "runtime/stage/field_selection.h"
#include "runtime/stage/record_changes.h"

namespace headrace {
namespace {

class KeepFields final : public Processor {
 public:
  static constexpr StageInfo kInfo{
      .type = "keep_fields",
      .summary =
          "Keeps only some fields, with all that they hold and the maps and lists around them.",
      .example = "fields: [/id, /user/name, /price_*]"};

  explicit KeepFields(Settings& settings)
      : paths_(selection_setting(settings, {.key = "fields", .help = "The fields to keep."})) {
    traits.fields = {
        .needs = paths_, .adds = paths_, .others = FieldUse::Others::Dropped, .reads = paths_};
  }

  void process(Work& work) override {
    FieldSelection& selection =
        FieldSelection::of(work, {.paths = paths_, .stops_at_picked = true});
    change_each(work, "KEEP_FIELDS", [&](Record& record) {
      selection.reshape(record.root, decide);
      if (!work.evaluation.failed() && record.root.items().empty())
        work.evaluation.fail("the record has none of the fields to keep");
    });
  }

 private:
  static void decide(const VisitedField& container, std::span<const FieldSelection::Slot> slots,
                     Reshape& result) {
    for (int slot = 0; slot < std::ssize(slots); ++slot) {
      if (slots[slot].is_picked() || slots[slot].leads_on) result.take(*container.value, slot);
    }
  }

  std::vector<FieldPath> paths_;
};

const Registered<KeepFields> kKeepFields;

}  // namespace
}  // namespace headrace
