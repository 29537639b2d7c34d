#include "runtime/stage/catalogue.h"
#include "runtime/stage/record_changes.h"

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
    traits.ends_run = true;
  }

  void prepare(Work& work) const override {
    for (const Record& record : work.records()) {
      const std::optional<bool> ends = test_record(condition_, record, work);
      if (ends == true) work.finish_run();
      if (ends) work.drop();
    }
  }

 private:
  Expression condition_;
};

const Registered<Finish> kFinish;

}  // namespace
}  // namespace headrace
