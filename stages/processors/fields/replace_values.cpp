#include <deque>

#include "runtime/stage/catalogue.h"
#include "runtime/stage/field_selection.h"
#include "runtime/stage/record_changes.h"

namespace headrace {
namespace {

class ReplaceValues final : public Processor {
 public:
  static constexpr StageInfo kInfo{
      .type = "replace_values",
      .summary = "Replaces the values of fields, by rules that apply in turn. It adds no field.",
      .example =
          "rules:\n  - {fields: [/*], when: \"${f:value() == 'N/A'}\"}\n"
          "  - {fields: [/tip], when: \"${empty f:value()}\", with: \"${0}\"}"};

  explicit ReplaceValues(Settings& settings) {
    settings.groups(
        {.key = "rules", .help = "Each sees the results of those before it."},
        [&](Settings& entry) {
          Rule& rule = rules_.emplace_back();
          rule.paths = selection_setting(entry, {.key = "fields", .help = "The fields."});
          rule.condition = field_condition_setting(entry);
          const Expression with = entry.expression({.key = "with",
                                                    .help = "The new value. If not given: null.",
                                                    .fallback = "",
                                                    .visits_fields = true});
          if (entry.given("with")) rule.with = with;
          for (const FieldPath& path : rule.paths)
            traits.derives.emplace_back(path, with.fields_read());
        });
    traits.fields.others = FieldUse::Others::Kept;
  }

  void process(Work& work) override {
    Evaluation& evaluation = work.evaluation;
    std::deque<FieldSelection>& selections = work.scratch<Selections>().all;
    selections.resize(rules_.size());
    for (std::size_t at = 0; at < rules_.size(); ++at)
      selections[at].start(evaluation, {rules_[at].paths, rules_[at].condition});
    change_each(work, "REPLACE_VALUES", [&](Record& record) {
      for (std::size_t at = 0; at < rules_.size() && !evaluation.failed(); ++at) {
        const std::optional<Expression>& with = rules_[at].with;
        selections[at].change(record.root, [&](Value& value, int depth) {
          value = with ? storable(with->evaluate(evaluation), depth, evaluation) : Value();
        });
      }
    });
  }

 private:
  struct Rule {
    std::vector<FieldPath> paths;
    std::optional<Expression> condition;
    std::optional<Expression> with;
  };
  struct Selections : Scratch {
    std::deque<FieldSelection> all;
  };

  std::vector<Rule> rules_;
};

const Registered<ReplaceValues> kReplaceValues;

}  // namespace
}  // namespace headrace
