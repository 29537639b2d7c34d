#pragma once

#include <memory>
#include <string_view>

#include "formats/reader.h"

// Input that comes as messages, each of which is a whole source in the format.
namespace headrace {

// Appends `payload` to the batch's input, as that of `message`.
void add_message(std::string_view payload, Message message, Batch& batch);

// Decodes a batch's `messages`. One that holds no record counts as an empty row.
std::shared_ptr<const Decoder> make_message_decoder(std::shared_ptr<const Reader> reader);

}  // namespace headrace
