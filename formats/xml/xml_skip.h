#pragma once

#include <string_view>

#include "formats/reader.h"
#include "formats/xml/xml_place.h"

// Passes over what is too long to hold, across as many calls as that takes. Each returns how much
// of `text` it passed, and clears `place.skipping` at the end.
namespace headrace {

// `text` is as long as a record may be, and what it starts with does not end within it.
std::size_t start_skipping_xml(std::string_view text, XmlPlace& place);
std::size_t skip_xml(std::string_view text, Ending ending, XmlPlace& place);

}  // namespace headrace
