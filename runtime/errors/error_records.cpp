#include "runtime/errors/error_records.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <array>

#include "formats/byte_scan.h"
#include "record/count.h"
#include "record/scalar.h"
#include "record/text.h"

namespace headrace {
namespace {

constexpr std::size_t kMaxMessageLength = 2000;
constexpr std::array<std::string_view, 8> kErrorFields{"record", "stage",    "code", "message",
                                                       "source", "position", "time", "version"};
constexpr std::array<std::string_view, 2> kPositionFields{"line", "offset"};

}  // namespace

std::uint64_t LineCounter::line_of(std::uint32_t source) {
  const Batch& batch = chunk_.batch;
  if (const Message* message = batch.message_of(source)) return message->number;
  const std::size_t offset = source < batch.spans.size() ? batch.spans[source].offset : 0;
  if (offset < counted_to_) counted_to_ = lines_ = 0;
  lines_ += count_byte(batch.input.view().substr(counted_to_, offset - counted_to_),
                       chunk_.decoder ? chunk_.decoder->line_end : '\n');
  counted_to_ = offset;
  return batch.source_line + lines_;
}

ErrorRecords::ErrorRecords(Chunk& chunk, const Redactor& redactor)
    : chunk_(chunk),
      redactor_(redactor),
      lines_(chunk),
      time_(now_microseconds() / 1000 * 1000),
      milliseconds_(chunk.batch.memory.arena.copy(fmt::format_int(time_ / 1000).c_str())),
      error_shape_(chunk.batch.memory.shapes.of(kErrorFields)),
      position_shape_(chunk.batch.memory.shapes.of(kPositionFields)) {}

Value ErrorRecords::place_of(std::uint32_t source, std::uint64_t line) {
  const std::string_view name = chunk_.batch.name_of(source);
  fmt::memory_buffer place;
  fmt::format_to(fmt::appender(place), FMT_COMPILE("{}:{}"), name, line);
  const std::string_view text(place.data(), place.size());
  Arena& arena = chunk_.batch.memory.arena;
  return Value::text(text::is_ascii(name) ? arena.copy(text) : arena.copy(text::make_valid(text)));
}

Record ErrorRecords::error_record(const Rejection& rejection, std::string_view stage) {
  Batch& batch = chunk_.batch;
  Memory& memory = batch.memory;
  const std::uint32_t source = rejection.record.source;

  HiddenValues hidden;
  Value record;
  if (!rejection.unreadable) {
    hidden = redactor_.hidden_values(rejection.record, chunk_);
    record = redactor_.redact_or_withhold(rejection.record.root, hidden, memory);
  } else if (!redactor_.hides_anything() && !batch.piece(source).empty()) {
    record = Value::text(memory.arena.copy(hidden.hide_in(text::make_valid(batch.piece(source)))));
  }
  const std::uint64_t line = lines_.line_of(source);
  std::string shown = hidden.hide_in(text::make_valid(rejection.message));
  if (shown.size() > kMaxMessageLength) shown = text::abbreviate(shown, kMaxMessageLength);
  const std::string_view message = memory.arena.copy(shown);
  const Value position = Value::map(
      position_shape_, std::array{count_value(line), count_value(batch.offset_of(source))}, memory);
  const Value error =
      Value::map(error_shape_,
                 std::array{record, Value::text(stage), Value::text(rejection.code),
                            Value::text(message), place_of(source, line), position,
                            Value::datetime(time_), Value::integer(kErrorFormatVersion)},
                 memory);

  const Attribute* attributes = batch.attributes_of(source);
  for (const Attribute& attribute : {Attribute{"errorCode", rejection.code},
                                     {"errorStage", stage},
                                     {"errorMessage", message},
                                     {"errorTime", milliseconds_}}) {
    attributes = new (memory.arena.allocate<Attribute>())
        Attribute{attribute.name, attribute.value, attributes};
  }
  return {error, attributes, source};
}

}  // namespace headrace
