#include <fmt/format.h>

#include "runtime/stage/catalogue.h"
#include "runtime/stage/field_use.h"

namespace headrace {
namespace {

class StreamSelector final : public Processor {
 public:
  static constexpr StageInfo kInfo{
      .type = "stream_selector",
      .summary = "Sends a record down every route whose condition is true, or else to `default`.",
      .example = "routes:\n  card: ${record.payment_type == 'CRD'}"};

  explicit StreamSelector(Settings& settings)
      : routes_(settings.named_conditions(
            {.key = "routes", .help = "The name of each output, and its condition."})) {
    traits.outputs.clear();
    for (const auto& [name, condition] : routes_) {
      add_test(condition, traits.fields);
      if (name.empty() || name == "default") {
        settings.problem("routes", fmt::format("a route cannot be called '{}'", name),
                         "`default` is always there, for records that match no route.");
      } else {
        traits.outputs.push_back(name);
      }
    }
    traits.outputs.emplace_back("default");
  }

  void process(Work& work) override {
    std::vector<std::size_t> matches;
    for (Record& record : work.records()) {
      if (!find_routes(record, work, matches)) continue;
      if (matches.empty()) work.emit(record, routes_.size());
      for (const std::size_t route : matches) {
        work.emit(matches.size() == 1 ? record : record.share(), route);
      }
    }
  }

 private:
  bool find_routes(const Record& record, Work& work, std::vector<std::size_t>& matches) const {
    matches.clear();
    work.evaluation.start(record);
    for (std::size_t route = 0; route < routes_.size(); ++route) {
      const auto& [name, condition] = routes_[route];
      if (condition.evaluate_condition(work.evaluation)) matches.push_back(route);
      if (work.evaluation.failed()) {
        work.reject(record, "EXPRESSION",
                    fmt::format("the route '{}' failed: {}", name, work.evaluation.error));
        return false;
      }
    }
    return true;
  }

  std::vector<std::pair<std::string, Expression>> routes_;
};

const Registered<StreamSelector> kStreamSelector;

}  // namespace
}  // namespace headrace
