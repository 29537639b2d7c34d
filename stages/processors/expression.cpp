#include <fmt/format.h>

#include "runtime/stage/catalogue.h"
#include "runtime/stage/field_use.h"
#include "runtime/stage/record_changes.h"

namespace headrace {
namespace {

class ExpressionStage final : public Processor {
 public:
  static constexpr StageInfo kInfo{
      .type = "expression",
      .summary =
          "Sets fields, and then attributes. Each entry sees the results of those before it.",
      .example = "fields:\n  /total: ${record.price * record.quantity}\n  /currency: CHF"};

  explicit ExpressionStage(Settings& settings)
      : fields_(settings.field_expressions(
            {.key = "fields",
             .help = "Each field's path and value. The map or list that holds it must exist.",
             .fallback = ""})),
        attributes_(settings.named_expressions(
            {.key = "attributes", .help = "Each attribute's name and text.", .fallback = ""})) {
    if (settings.sound() && fields_.empty() && attributes_.empty()) {
      settings.problem("fields", "the stage sets nothing", "Give it `fields` or `attributes`.");
    }
    for (const auto& [path, value] : fields_) {
      traits.derives.emplace_back(path, value.fields_read());
      need_fields_of(value, traits.fields);
      traits.fields.adds.push_back(path);
    }
    for (const auto& [name, value] : attributes_) need_fields_of(value, traits.fields);
    traits.fields.others = FieldUse::Others::Kept;
  }

  void process(Work& work) override {
    for (Record& record : work.records()) {
      work.evaluation.start(record);
      if (set_fields(record, work) && set_attributes(record, work)) work.emit(record);
    }
  }

 private:
  static bool reject(const Record& record, Work& work, std::string_view target,
                     std::string_view why) {
    work.reject(record, "EXPRESSION", fmt::format("cannot set {}: {}", target, why));
    return false;
  }

  bool set_fields(Record& record, Work& work) const {
    for (const auto& [path, expression] : fields_) {
      const Value value =
          storable(expression.evaluate(work.evaluation), path.depth(), work.evaluation);
      if (work.evaluation.failed()) return reject(record, work, path.text(), work.evaluation.error);
      if (!path.set(record.root, value, work.memory())) {
        return reject(record, work, path.text(), "the map or list to hold it does not exist");
      }
    }
    return true;
  }

  bool set_attributes(Record& record, Work& work) const {
    for (const auto& [name, expression] : attributes_) {
      const std::string_view text = expression.evaluate_text(work.evaluation);
      if (work.evaluation.failed()) return reject(record, work, name, work.evaluation.error);
      record.attributes = with_attribute(record.attributes, name, text, work.memory().arena);
    }
    return true;
  }

  std::vector<std::pair<FieldPath, Expression>> fields_;
  std::vector<std::pair<std::string, Expression>> attributes_;
};

const Registered<ExpressionStage> kExpressionStage;

}  // namespace
}  // namespace headrace
