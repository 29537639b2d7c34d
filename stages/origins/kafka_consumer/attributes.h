#pragma once

#include <librdkafka/rdkafka.h>

#include <string>

#include "formats/reader.h"

namespace headrace::kafka {

// Adds messages to one batch, each with its attributes.
class MessageCopier {
 public:
  MessageCopier(const Reader& reader, Batch& batch) : reader_(reader), batch_(batch) {}

  // `source_name` is the same object for all messages of a partition.
  void add(const rd_kafka_message_t& message, const std::string& source_name);
  // About how much memory they take.
  std::size_t bytes() const { return bytes_ + batch_.input.size(); }

 private:
  const Attribute* with_number(const Attribute* list, std::string_view name, std::int64_t number);
  const Attribute* with_bytes(const Attribute* list, std::string_view kind, std::string_view suffix,
                              std::string_view bytes);

  const Reader& reader_;
  Batch& batch_;
  std::size_t bytes_ = 0;
  // Of the latest partition.
  const std::string* source_ = nullptr;
  std::string_view source_name_;
  const Attribute* partition_attributes_ = nullptr;
};

}  // namespace headrace::kafka
