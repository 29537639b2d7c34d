#include "runtime/stage/catalogue.h"

namespace headrace {
namespace {

class ToError final : public Destination {
 public:
  static constexpr StageInfo kInfo{
      .type = "to_error",
      .summary = "Makes an error record of each record.",
      .example = "message: unknown payment type ${record.payment_type}"};

  explicit ToError(Settings& settings)
      : message_(settings.expression({.key = "message",
                                      .help = "Says why.",
                                      .fallback = "the pipeline sent it to errors"})) {
    traits.keeps_records = false;
  }

  void prepare(Work& work) const override {
    Evaluation& evaluation = work.evaluation;
    for (const Record& record : work.records()) {
      evaluation.start(record);
      const std::string message(message_.evaluate_text(evaluation));
      work.reject(record, "TO_ERROR",
                  evaluation.failed() ? "the message failed: " + evaluation.error : message);
    }
  }

 private:
  Expression message_;
};

const Registered<ToError> kToError;

}  // namespace
}  // namespace headrace
