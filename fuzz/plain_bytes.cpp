#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "formats/bytes/compression.h"
#include "formats/bytes/transcoder.h"
#include "formats/xml/xml.h"
#include "fuzz/fuzz.h"

namespace headrace::fuzz {
namespace {

constexpr std::size_t kMostBytes = 1 << 16;

// Nothing if it is refused.
std::optional<std::string> plain(const Reader& reader, std::string_view source) {
  try {
    Buffer out;
    reader.append_plain(source, kMostBytes, out);
    return std::string(out.view());
  } catch (const FormatError&) {
    return std::nullopt;
  }
}

// An origin converts a part, and goes on from the offset at which that ended.
std::string converted_in_two(Transcoder& transcoder, std::string_view source) {
  Buffer out;
  std::vector<std::uint32_t> offsets;
  transcoder.convert(source.substr(0, source.size() / 2), false, out, offsets);
  require(offsets.size() == out.size() + 1, "each byte has an offset");
  require(std::ranges::is_sorted(offsets), "offsets do not go back");
  transcoder.convert(source.substr(offsets.back()), true, out, offsets);
  return std::string(out.view());
}

}  // namespace

void plain_bytes(std::string_view input) {
  constexpr std::array kCharsets{"",          "windows-1252", "UTF-16LE", "UTF-32BE",
                                 "Shift_JIS", "GB18030",      "EUC-JP",   "IBM037"};
  Choices choices(input);
  // With no `charset`, this format lets the input name any.
  const auto reader = make_xml_reader({});
  reader->charset = kCharsets.at(choices.below(kCharsets.size()));
  const std::optional<std::string> whole = plain(*reader, input);
  if (!whole || compression_of(input) != Compression::None) return;

  if (auto transcoder = Transcoder::for_source(input, reader->charset_of(input))) {
    require(converted_in_two(*transcoder, input) == whole, "the cuts change nothing");
  }
  const Compression compression = choices.flag() ? Compression::Gzip : Compression::Zstd;
  Buffer packed;
  compress(compression, input.substr(0, input.size() / 2), packed);
  compress(compression, input.substr(input.size() / 2), packed);
  require(plain(*reader, packed.view()) == whole, "what is compressed comes back");
}

}  // namespace headrace::fuzz
