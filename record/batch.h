#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "record/buffer.h"
#include "record/value.h"

namespace headrace {

// Attributes form an immutable list, newest first. Records of one file share its tail.
struct Attribute {
  std::string_view name;
  std::string_view value;
  const Attribute* next = nullptr;
};

// Copies `name` and `value` into `arena`.
const Attribute* with_attribute(const Attribute* list, std::string_view name,
                                std::string_view value, Arena& arena);
// Oldest first, each name once with its newest value.
std::vector<Attribute> distinct_attributes(const Attribute* list);

struct Record {
  Value root;
  const Attribute* attributes = nullptr;
  // Which of its batch's `spans` this record came from; also its place in source order.
  std::uint32_t source = 0;

  // A second record that copies on write.
  Record share() { return {root.share(), attributes, source}; }
};

// Bytes of a batch's input.
struct Span {
  std::uint32_t offset = 0;
  std::uint32_t length = 0;
};

// A piece of input that gave no record. Its message quotes nothing from the input.
struct Unreadable {
  std::uint32_t source = 0;
  std::string_view code;
  std::string message;
};

// A whole source within a batch's input, as a message is. Its texts live in the batch's memory.
struct Message {
  Span payload;
  std::string_view source_name;
  std::uint64_t number = 0;  // Its place in that source, which stands for both line and offset.
  const Attribute* attributes = nullptr;
  std::string_view fault;  // Why its bytes could not be made plain text.
};

// One chunk of input, and the memory for all that is made from it. Reused; one thread at a time.
struct Batch {
  Buffer input;
  Memory memory;

  std::string source_name;
  std::uint64_t source_offset = 0;  // Of the input's first byte.
  std::uint64_t source_line = 1;
  // If the input was converted from another encoding: how far past that each of its bytes was.
  std::vector<std::uint32_t> source_offsets;
  const Attribute* attributes = nullptr;
  // If there are any, they take the place of the five above. In order, each at its own offset.
  std::vector<Message> messages;

  // Each piece of input has a span, and is a record, unreadable, or an empty row.
  std::vector<Span> spans;
  std::vector<Record> records;
  std::vector<Unreadable> unreadable;
  std::uint32_t empty_rows = 0;
  // What the decoder keeps from one message to the next.
  std::shared_ptr<void> decoder_scratch;

  // `piece` lies within `input`.
  std::uint32_t add_span(std::string_view piece) {
    spans.emplace_back() = {static_cast<std::uint32_t>(piece.data() - input.view().data()),
                            static_cast<std::uint32_t>(piece.size())};
    return static_cast<std::uint32_t>(spans.size() - 1);
  }
  void add_record(Value root, std::string_view piece) {
    Record& record = records.emplace_back();  // Filled in place, since a copy would stall.
    record.root = root;
    record.attributes = attributes;
    record.source = add_span(piece);
  }
  void add_unreadable(std::string_view piece, std::string_view code, std::string message) {
    unreadable.push_back({add_span(piece), code, std::move(message)});
  }

  std::string_view piece(std::uint32_t source) const;
  const Message* message_of(std::uint32_t source) const;
  std::string_view name_of(std::uint32_t source) const;
  std::uint64_t offset_of(std::uint32_t source) const;
  const Attribute* attributes_of(std::uint32_t source) const;
  // A record's attribute. `offset` is worked out here, so that records need not carry it.
  std::optional<std::string_view> attribute(const Record& record, std::string_view name);

  void reset();
};

}  // namespace headrace
