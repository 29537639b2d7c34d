#include "formats/reader.h"

#include <fmt/format.h>

#include <array>

#include "formats/byte_scan.h"

namespace headrace {

void Decoder::decode_again(const Batch& batch, std::uint32_t source, Batch& into) const {
  into.input.append(batch.piece(source));
  decode_input(into, state_of_a_piece());
}

std::size_t Reader::check_encoding(std::string_view head) {
  using namespace std::string_view_literals;
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kSignatures{{
      {"\xFF\xFE", "UTF-16 or UTF-32 text"},
      {"\xFE\xFF", "UTF-16 text"},
      {"\0\0\xFE\xFF"sv, "UTF-32 text"},
      {"\x1F\x8B", "compressed with gzip"},
      {"\x28\xB5\x2F\xFD", "compressed with zstd"},
      {"PK\x03\x04", "a ZIP archive or a spreadsheet workbook"},
  }};
  for (const auto& [signature, what] : kSignatures) {
    if (head.starts_with(signature)) {
      throw FormatError(fmt::format("the input is {}; save it as plain UTF-8 text", what));
    }
  }
  if (head.size() > 1 && (head[0] == '\0') != (head[1] == '\0')) {
    throw FormatError("the input is UTF-16 text, or no text at all; save it as plain UTF-8 text");
  }
  return head.starts_with("\xEF\xBB\xBF") ? 3 : 0;
}

std::shared_ptr<const Decoder> Reader::load(std::string_view source, Batch& batch) const {
  const Buffer padded(source);
  auto decoder = open(padded.view(), Ending::Final);
  batch.input.append(source.substr(decoder->header_bytes));
  batch.source_offset = decoder->header_bytes;
  batch.source_line = 1 + count_byte(source.substr(0, decoder->header_bytes), decoder->line_end);
  return decoder;
}

std::shared_ptr<const Decoder> Reader::read_all(std::string_view source, Batch& batch) const {
  auto decoder = load(source, batch);
  decoder->decode_input(batch, 0);
  return decoder;
}

}  // namespace headrace
