#include "runtime/cases/stand_in.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/stage/record_changes.h"

namespace headrace::cases {
namespace {

class StandInStage final : public Processor {
 public:
  StandInStage(std::string name, std::unique_ptr<Stage> replaced, std::span<const Answer> answers)
      : name_(std::move(name)), replaced_(std::move(replaced)), answers_(answers) {
    traits = replaced_->traits;
  }

  void process(Work& work) override {
    for (Record& record : work.records()) {
      const Answer& answer = answer_for(record);
      if (answer.drops) {
        work.drop();
      } else if (!answer.error.empty()) {
        work.reject(record, answer.error, "rejected by the case's stand-in");
      } else {
        work.evaluation.start(record);
        for (const auto& [path, value] : answer.set)
          assign(path, value.copy_into(work.memory()), record, work.evaluation);
        if (work.evaluation.failed()) {
          throw std::runtime_error(
              fmt::format("the stand-in for '{}' failed: {}", name_, work.evaluation.error));
        }
        work.emit(record);
      }
    }
  }

 private:
  const Answer& answer_for(const Record& record) const {
    const std::size_t input = record.source + std::size_t{1};
    const auto found = std::ranges::find_if(answers_, [&](const Answer& answer) {
      return answer.input.value_or(input) == input &&
             (!answer.when || answer.when->compare(record.root, Match::Partial).empty());
    });
    if (found != answers_.end()) return *found;
    throw std::runtime_error(fmt::format(
        "'{}' does not run in this case, and `stand_ins` has no answer that fits input {}", name_,
        input));
  }

  std::string name_;
  std::unique_ptr<Stage> replaced_;  // Other stages may have met it.
  std::span<const Answer> answers_;
};

}  // namespace

void replace_with_stand_in(PipelineStage& stage, std::span<const Answer> answers) {
  stage.instance = std::make_unique<StandInStage>(stage.name, std::move(stage.instance), answers);
}

}  // namespace headrace::cases
