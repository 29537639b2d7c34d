#include "runtime/stage/catalogue.h"

namespace headrace {
namespace {

class Finish final : public Destination {
 public:
  static constexpr StageInfo kInfo{
      .type = "finish",
      .summary =
          "Ends the run as finished when a record arrives, once those under way are through.",
      .example = "condition: ${record.type == 'no-more-data'}"};

  explicit Finish(Settings& settings)
      : condition_(
            settings.condition({.key = "condition",
                                .help = "True for the record that ends the run. All are dropped.",
                                .fallback = "true"})) {
    traits.keeps_records = false;
  }

  void prepare(Work& work) const override {
    for (const Record& record : work.records()) {
      work.evaluation.start(record);
      const bool ends = condition_.evaluate_condition(work.evaluation);
      if (work.evaluation.failed()) {
        work.reject(record, "EXPRESSION", "the condition failed: " + work.evaluation.error);
        continue;
      }
      if (ends) work.finish_run();
      work.drop();
    }
  }

 private:
  Expression condition_;
};

const Registered<Finish> kRegistered;

}  // namespace
}  // namespace headrace
