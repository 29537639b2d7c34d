#include "record/batch.h"

#include <algorithm>

namespace headrace {

const Attribute* with_attribute(const Attribute* list, std::string_view name,
                                std::string_view value, Arena& arena) {
  return new (arena.allocate<Attribute>()) Attribute{arena.copy(name), arena.copy(value), list};
}

std::vector<Attribute> distinct_attributes(const Attribute* list) {
  std::vector<Attribute> result;
  for (; list != nullptr; list = list->next) {
    if (!std::ranges::contains(result, list->name, &Attribute::name)) {
      result.push_back({list->name, list->value});
    }
  }
  std::ranges::reverse(result);
  return result;
}

std::string_view Batch::piece(std::uint32_t source) const {
  if (source >= spans.size()) return {};
  return input.view().substr(spans[source].offset, spans[source].length);
}

const Message* Batch::message_of(std::uint32_t source) const {
  if (source >= spans.size()) return nullptr;
  const auto after = std::ranges::upper_bound(
      messages, spans[source].offset, {}, [](const Message& one) { return one.payload.offset; });
  return after == messages.begin() ? nullptr : &after[-1];
}

std::string_view Batch::name_of(std::uint32_t source) const {
  const Message* message = message_of(source);
  return message != nullptr ? message->source_name : source_name;
}

const Attribute* Batch::attributes_of(std::uint32_t source) const {
  const Message* message = message_of(source);
  return message != nullptr ? message->attributes : attributes;
}

std::uint64_t Batch::offset_of(std::uint32_t source) const {
  if (const Message* message = message_of(source)) return message->number;
  const std::uint32_t offset = source < spans.size() ? spans[source].offset : 0;
  return source_offset + (offset < source_offsets.size() ? source_offsets[offset] : offset);
}

std::optional<std::string_view> Batch::attribute(const Record& record, std::string_view name) {
  for (const Attribute* entry = record.attributes; entry != nullptr; entry = entry->next) {
    if (entry->name == name) return entry->value;
  }
  if (name == "offset" && record.source < spans.size()) {
    return memory.arena.copy(std::to_string(offset_of(record.source)));
  }
  return std::nullopt;
}

void Batch::reset() {
  decoder_scratch.reset();
  input.clear();
  memory.reset();
  source_name.clear();
  source_offset = 0;
  source_line = 1;
  source_offsets.clear();
  attributes = nullptr;
  messages.clear();
  spans.clear();
  records.clear();
  unreadable.clear();
  empty_rows = 0;
}

}  // namespace headrace
