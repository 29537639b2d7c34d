#include <fmt/format.h>

#include "formats/messages.h"
#include "runtime/stage/catalogue.h"
#include "runtime/stage/format_settings.h"
#include "stages/processors/embedded/move.h"

namespace headrace::embedded {
namespace {

class Serialize final : public Processor {
 public:
  static constexpr StageInfo kInfo{.type = "serialize",
                                   .summary = "Writes a field, or the record, as text in a format.",
                                   .example = "field: /address\nformat: json"};

  explicit Serialize(Settings& settings)
      : move_(settings, {.key = "field", .help = "What to write; `/` is the whole record."},
              traits),
        writer_(writer_setting(settings)) {}

  void process(Work& work) override {
    Buffer text;
    for (Record& record : work.records()) {
      if (const std::string fault = serialize(record, text, work.memory()); fault.empty()) {
        work.emit(record);
      } else {
        work.reject(record, "SERIALIZE",
                    fmt::format("cannot serialize {}: {}", move_.field().text(), fault));
      }
    }
  }

 private:
  std::string serialize(Record& record, Buffer& text, Memory& memory) const {
    const Value* value = move_.source_in(record);
    if (value == nullptr) return "there is no such field";
    if (value->is_null()) return move_.put({}, record, memory);
    const std::string_view fault = write_alone(*value, *writer_, text);
    if (!fault.empty()) return std::string(fault);
    return move_.put(Value::text(memory.arena.copy(text.view())), record, memory);
  }

  Move move_;
  std::shared_ptr<const Writer> writer_;
};

const Registered<Serialize> kSerialize;

}  // namespace
}  // namespace headrace::embedded
