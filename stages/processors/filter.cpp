#include "runtime/stage/catalogue.h"
#include "runtime/stage/field_use.h"
#include "runtime/stage/record_changes.h"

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
    add_test(condition_, traits.fields);
  }

  void process(Work& work) override {
    for (const Record& record : work.records()) {
      const std::optional<bool> keep = test_record(condition_, record, work);
      if (keep == true) work.emit(record);
      if (keep == false) work.drop();
    }
  }

 private:
  Expression condition_;
};

const Registered<Filter> kFilter;

}  // namespace
}  // namespace headrace
