#include "runtime/stage/catalogue.h"
#include "runtime/stage/field_selection.h"
#include "runtime/stage/record_changes.h"
#include "stages/processors/fields/computed_names.h"

namespace headrace {
namespace {

class MapFields final : public Processor {
 public:
  static constexpr StageInfo kInfo{
      .type = "map_fields",
      .summary = "Evaluates an expression for each of many fields, to give its value or its name.",
      .example = "when: ${f:type() == STRING}\nvalue: ${str:trim(f:value())}"};

  explicit MapFields(Settings& settings) {
    paths_ = selection_setting(
        settings,
        {.key = "fields", .help = "The fields. If not given: all, at any depth.", .fallback = ""});
    options_ = {.paths = paths_, .condition = field_condition_setting(settings)};
    const Expression value = settings.expression(
        {.key = "value", .help = "Each one's new value.", .fallback = "", .visits_fields = true});
    const Expression name =
        settings.expression({.key = "name",
                             .help = "Or else its new name, such as `${str:toLower(f:name())}`.",
                             .fallback = "",
                             .visits_fields = true});
    renames_ = settings.given("name");
    if (settings.sound() && renames_ == settings.given("value"))
      settings.problem("value", "give either `value` or `name`");
    expression_ = renames_ ? name : value;
    options_.decides_each = name.uses_record();
    traits.derives.emplace_back(FieldPath(),
                                renames_ ? std::vector{FieldPath()} : value.fields_read());
  }

  void process(Work& work) override {
    FieldSelection& selection = FieldSelection::of(work, options_);
    Evaluation& evaluation = work.evaluation;
    const auto rename = [&](auto&&... all) { rename_by(expression_, evaluation, all...); };
    const auto set = [&](Value& value, int depth) {
      value = storable(expression_.evaluate(evaluation), depth, evaluation);
    };
    change_each(work, "MAP_FIELDS", [&](Record& record) {
      if (renames_) return selection.reshape(record.root, rename);
      selection.change(record.root, set);
    });
  }

 private:
  std::vector<FieldPath> paths_;
  FieldSelection::Options options_;
  Expression expression_;
  bool renames_;
};

const Registered<MapFields> kMapFields;

}  // namespace
}  // namespace headrace
