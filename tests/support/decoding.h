#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/reader.h"

namespace headrace::test {

// Each piece of `source` in order: a record as JSON, or "!CODE" for one that gave none. It is cut
// and decoded as an origin does, `chunk_bytes` at a time. Throws `FormatError`.
std::vector<std::string> read_pieces(const Reader& reader, std::string_view source,
                                     std::size_t chunk_bytes = 1 << 20);
// The same, with each piece's offset in front.
std::vector<std::string> read_placed_pieces(const Reader& reader, std::string_view source,
                                            std::size_t chunk_bytes);

}  // namespace headrace::test
