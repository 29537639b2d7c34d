// What `headrace import` writes for a stage with no counterpart, so that its links and place stay.
#include <fmt/format.h>

#include "formats/json/json.h"
#include "runtime/stage/catalogue.h"

namespace headrace {
namespace {

void report_what_is_missing(Settings& settings) {
  const std::string missing = settings.text(
      {.key = "replaces",
       .help = "What is still to be rebuilt here. While this is set, the pipeline cannot run.",
       .fallback = ""});
  if (missing.empty()) return;
  settings.problem(
      "replaces", fmt::format("this is a placeholder for {}", missing),
      "Put other stages in its place, or remove this line to try the rest without it.");
}

std::vector<std::string> outputs_setting(Settings& settings) {
  const std::vector<std::string> outputs = settings.texts(
      {.key = "outputs", .help = "Their names, if there are several.", .fallback = ""});
  return outputs.empty() ? std::vector<std::string>{""} : outputs;
}

class PlaceholderOrigin final : public Origin {
 public:
  static constexpr StageInfo kInfo{
      .type = "placeholder_origin",
      .summary = "Stands for an imported origin that has no counterpart. It reads nothing."};

  explicit PlaceholderOrigin(Settings& settings) {
    report_what_is_missing(settings);
    traits.outputs = outputs_setting(settings);
    traits.has_events = true;
  }

  Reading read(Chunk& /*chunk*/, StateWriter& /*state*/) override { return Reading::End; }
  void wait(std::chrono::milliseconds /*longest*/) override {}
  std::shared_ptr<const Reader> reader() const override { return make_json_reader({}); }
};

class Placeholder final : public Processor {
 public:
  static constexpr StageInfo kInfo{.type = "placeholder",
                                   .summary =
                                       "Stands for an imported processor that has no counterpart. "
                                       "It passes records to its first output."};

  explicit Placeholder(Settings& settings) {
    report_what_is_missing(settings);
    traits.outputs = outputs_setting(settings);
    traits.has_events = true;
  }

  void process(Work& work) override {
    for (const Record& record : work.records()) work.emit(record);
  }
};

class PlaceholderDestination final : public Destination {
 public:
  static constexpr StageInfo kInfo{
      .type = "placeholder_destination",
      .summary = "Stands for an imported destination that has no counterpart. It rejects records."};

  explicit PlaceholderDestination(Settings& settings) {
    report_what_is_missing(settings);
    traits.has_events = true;
    traits.keeps_records = false;
  }

  void prepare(Work& work) const override {
    for (const Record& record : work.records())
      work.reject(record, "PLACEHOLDER", "the destination is a placeholder");
  }
};

const Registered<PlaceholderOrigin> kOrigin;
const Registered<Placeholder> kProcessor;
const Registered<PlaceholderDestination> kDestination;

}  // namespace
}  // namespace headrace
