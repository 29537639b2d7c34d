#include "stages/origins/kafka_consumer/attributes.h"

#include <fmt/format.h>

#include "formats/byte_scan.h"
#include "formats/messages.h"
#include "record/scalar.h"
#include "record/text.h"

namespace headrace::kafka {
namespace {

std::string_view view_of(const void* data, std::size_t size) {
  return {static_cast<const char*>(data), size};
}

}  // namespace

const Attribute* MessageCopier::with_number(const Attribute* list, std::string_view name,
                                            std::int64_t number) {
  const fmt::format_int digits(number);
  return with_attribute(list, name, {digits.data(), digits.size()}, batch_.memory.arena);
}

// Attributes are text, so other bytes go under a name of their own.
const Attribute* MessageCopier::with_bytes(const Attribute* list, std::string_view kind,
                                           std::string_view suffix, std::string_view bytes) {
  Arena& arena = batch_.memory.arena;
  bytes_ += sizeof(Attribute) + suffix.size() + bytes.size();
  const bool is_text = is_valid_utf8(bytes);
  if (is_text && suffix.empty()) return with_attribute(list, kind, bytes, arena);
  return with_attribute(list, fmt::format("{}{}{}", kind, is_text ? "" : "_base64", suffix),
                        is_text ? bytes : spell(Value::bytes(bytes), arena), arena);
}

void MessageCopier::add(const rd_kafka_message_t& message, const std::string& source_name) {
  Arena& arena = batch_.memory.arena;
  if (std::exchange(source_, &source_name) != &source_name) {
    source_name_ = arena.copy(source_name);
    partition_attributes_ =
        with_number(with_attribute(nullptr, "topic", rd_kafka_topic_name(message.rkt), arena),
                    "partition", message.partition);
  }
  const Attribute* list = with_number(partition_attributes_, "offset", message.offset);
  if (const std::int64_t time = rd_kafka_message_timestamp(&message, nullptr); time >= 0)
    list = with_number(list, "timestamp", time);
  if (message.key != nullptr)
    list = with_bytes(list, "key", "", view_of(message.key, message.key_len));

  rd_kafka_headers_t* headers = nullptr;
  if (rd_kafka_message_headers(&message, &headers) == RD_KAFKA_RESP_ERR_NO_ERROR) {
    const char* name = nullptr;
    const void* value = nullptr;
    std::size_t size = 0;
    for (std::size_t at = 0; rd_kafka_header_get_all(headers, at, &name, &value, &size) == 0; ++at)
      list = with_bytes(list, "header", '.' + text::make_valid(name), view_of(value, size));
  }
  add_raw_message(view_of(message.payload, message.len),
                  {{}, source_name_, static_cast<std::uint64_t>(message.offset), list}, reader_,
                  reader_.max_record_bytes(), batch_);
  bytes_ += sizeof(Message);
}

}  // namespace headrace::kafka
