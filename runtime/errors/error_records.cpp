#include "runtime/errors/error_records.h"

#include <fmt/format.h>

#include "formats/byte_scan.h"
#include "record/count.h"
#include "record/scalar.h"
#include "record/text.h"

namespace headrace {
namespace {

constexpr std::size_t kMaxMessageLength = 2000;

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
    : chunk_(chunk), redactor_(redactor), lines_(chunk), time_(now_microseconds() / 1000 * 1000) {}

Value ErrorRecords::error_record(const Rejection& rejection, std::string_view stage) {
  Batch& batch = chunk_.batch;
  Memory& memory = batch.memory;
  const auto kept = [&](const std::string& text) { return Value::text(memory.arena.copy(text)); };
  const std::uint32_t source = rejection.record.source;

  HiddenValues hidden;
  Value record;
  if (!rejection.unreadable) {
    hidden = redactor_.hidden_values(rejection.record, chunk_);
    record = redactor_.redact_or_withhold(rejection.record.root, hidden, memory);
  } else if (!redactor_.hides_anything() && !batch.piece(source).empty()) {
    record = kept(hidden.hide_in(text::make_valid(batch.piece(source))));
  }
  const std::uint64_t line = lines_.line_of(source);
  const std::string message = hidden.hide_in(text::make_valid(rejection.message));
  return Value::map(
      {{"record", record},
       {"stage", Value::text(stage)},
       {"code", Value::text(rejection.code)},
       {"message", kept(text::abbreviate(message, kMaxMessageLength))},
       {"source", kept(fmt::format("{}:{}", text::make_valid(batch.name_of(source)), line))},
       {"position",
        Value::map({{"line", count_value(line)}, {"offset", count_value(batch.offset_of(source))}},
                   memory)},
       {"time", Value::datetime(time_)},
       {"version", Value::integer(kErrorFormatVersion)}},
      memory);
}

Value ErrorRecords::original(std::uint32_t source, std::span<const Value> only_through) {
  Batch& batch = chunk_.batch;
  Memory& memory = batch.memory;
  if (!chunk_.decoder || batch.piece(source).empty()) return {};
  const std::string_view input = memory.arena.copy(chunk_.decoder->standalone_of(batch, source));
  const bool is_text = is_valid_utf8(input);
  Value attributes = Value::map({}, memory);
  for (const Attribute& attribute : distinct_attributes(batch.attributes_of(source))) {
    attributes.add_field(attribute.name, Value::text(attribute.value), memory);
  }
  Value original = Value::map(
      {{"version", Value::integer(kErrorFormatVersion)},
       {"source", Value::text(memory.arena.copy(text::make_valid(batch.name_of(source))))},
       {"line", count_value(lines_.line_of(source))},
       {"offset", count_value(batch.offset_of(source))},
       {"attributes", attributes},
       {"only_through", Value::list(only_through, memory)},
       {is_text ? "input" : "input_base64", is_text ? Value::text(input) : Value::bytes(input)}},
      memory);
  if (!chunk_.released_by.empty())
    original.add_field("released_by", Value::text(chunk_.released_by), memory);
  if (!batch.messages.empty()) original.add_field("message", Value::boolean(true), memory);
  return original;
}

}  // namespace headrace
