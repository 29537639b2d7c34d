#include "runtime/stage/catalogue.h"

namespace headrace {
namespace {

class Filter final : public Processor {
 public:
  static constexpr StageInfo kInfo{
      .type = "filter",
      .summary = "Keeps the records for which a condition is true, and drops the others.",
      .example = R"(condition: ${record.type != 'heartbeat'})"};

  explicit Filter(Settings& settings)
      : condition_(settings.condition({.key = "condition", .help = "True for a record to keep."})) {
  }

  void process(Work& work) override {
    for (const Record& record : work.records()) {
      work.evaluation.start(record);
      const bool keep = condition_.evaluate_condition(work.evaluation);
      if (work.evaluation.failed()) {
        work.reject(record, "EXPRESSION", "the condition failed: " + work.evaluation.error);
      } else if (keep) {
        work.emit(record);
      } else {
        work.drop();
      }
    }
  }

 private:
  Expression condition_;
};

const Registered<Filter> kRegistered;

}  // namespace
}  // namespace headrace
