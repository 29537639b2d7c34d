#pragma once

#include <memory>
#include <string_view>

#include "formats/reader.h"
#include "formats/writer.h"

// Messages, each of which is a whole source in the format.
namespace headrace {

// Appends `payload`, which is plain UTF-8, to the batch's input as that of `message`.
void add_message(std::string_view payload, Message message, Batch& batch);
// The same for bytes as they were sent. They are unreadable if they hold more than `most_bytes`.
void add_raw_message(std::string_view payload, Message message, const Reader& reader,
                     std::size_t most_bytes, Batch& batch);

// Decodes a batch's `messages`. One that holds no record counts as an empty row.
std::shared_ptr<const Decoder> make_message_decoder(std::shared_ptr<const Reader> reader);

// Makes `out` a whole source that holds only this record, with no line end after it. Returns why
// it cannot, or nothing.
std::string_view write_alone(const Value& root, const Writer& writer, Buffer& out);

}  // namespace headrace
