#include <map>

#include "runtime/stage/catalogue.h"
#include "runtime/stage/holder.h"
#include "stages/processors/summaries/windows.h"

namespace headrace {
namespace {

// It holds nothing, but counts anew after the end of the input.
class Head final : public Holder {
 public:
  static constexpr StageInfo kInfo{
      .type = "head",
      .summary = "Passes the first records of the input, or of each window, and drops the rest.",
      .example = "records: 10"};

  explicit Head(Settings& settings)
      : most_(settings.integer({.key = "records", .help = "How many pass.", .fallback = "10"})),
        windows_(settings, traits) {
    traits.fields.others = FieldUse::Others::Kept;
  }

  void open(const Opening& opening) override {
    last_saved_ = opening.saved.get(kStateKey).value_or("{}");
    Json saved = Json::parse(last_saved_);
    if (saved["signature"] != windows_.signature()) saved = {{"passed", passed_}};
    windows_.open(opening.environment, saved["windows"]);
    saved["passed"].get_to(passed_);
  }

  void process(Work& work) override {
    windows_.tick();
    for (const Record& record : work.records()) {
      const std::int64_t window = windows_.admit(record, work);
      if (window == Windows::kNever) continue;
      if (std::int64_t& passed = passed_[window]; passed < most_) {
        ++passed;
        work.emit(record);
      } else {
        work.drop();
      }
    }
  }

  void advance() override {
    windows_.tick();
    passed_.erase(passed_.begin(), passed_.lower_bound(windows_.closed_before()));
  }

  void end_input(bool /*had_input*/) override { passed_.clear(); }

  void save(StateWriter& state) override {
    std::string saved = dump(
        {{"signature", windows_.signature()}, {"windows", windows_.save()}, {"passed", passed_}});
    if (saved != last_saved_) state.put(kStateKey, last_saved_ = std::move(saved));
  }

 private:
  static constexpr const char* kStateKey = "state";

  std::int64_t most_;
  Windows windows_;
  std::map<std::int64_t, std::int64_t> passed_;  // By window.
  std::string last_saved_;
};

const Registered<Head> kHead;

}  // namespace
}  // namespace headrace
