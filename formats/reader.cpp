#include "formats/reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "formats/byte_scan.h"
#include "formats/bytes/compression.h"
#include "formats/bytes/transcoder.h"

namespace headrace {
namespace {

using namespace std::string_view_literals;

// What a source is, if it is a common kind of file that cannot be read, and what to do about it.
std::string_view foreign_kind_of(std::string_view head) {
  const auto has_at = [&](std::size_t at, std::string_view bytes) {
    return head.size() > at && head.substr(at).starts_with(bytes);
  };
  if (head.starts_with("PK\x03\x04"))
    return "a ZIP archive or a spreadsheet workbook; save it as text";
  if (head.starts_with("\xD0\xCF\x11\xE0")) return "a spreadsheet workbook; save it as text";
  if (head.starts_with("PAR1\x15")) return "a Parquet file; export it as text";
  if (head.starts_with("BZh") && (has_at(4, "1AY&SY") || has_at(4, "\x17rE8P")))
    return "compressed with bzip2; unpack it, or use gzip or zstd";
  // A `charset` may have made more bytes of the first.
  if (head.substr(0, 8).contains("7zXZ\0"sv))
    return "compressed with xz; unpack it, or use gzip or zstd";
  if (head.starts_with("\x04\x22\x4D\x18"))
    return "compressed with LZ4; unpack it, or use gzip or zstd";
  if (head.starts_with("7z\xBC\xAF")) return "a 7-Zip archive; unpack it";
  if (has_at(257, "ustar\0"sv) || has_at(257, "ustar  \0"sv)) return "a tar archive; unpack it";
  return {};
}

}  // namespace

void Decoder::decode_again(const Batch& batch, std::uint32_t source, Batch& into) const {
  into.input.append(batch.piece(source));
  decode_input(into, state_of_a_piece());
}

std::size_t Reader::check_encoding(std::string_view head) {
  if (const std::string_view kind = foreign_kind_of(head); !kind.empty())
    throw FormatError(fmt::format("the input is {}", kind));
  if (compression_of(head) != Compression::None)
    throw FormatError("the input is compressed, where plain text is expected");
  if (head.size() > 1 && (head[0] == '\0') != (head[1] == '\0')) {
    throw FormatError(
        fmt::format("the input is no text, or UTF-16 with no byte-order mark; for that, set "
                    "`charset: UTF-16{}`",
                    head[0] == '\0' ? "BE" : "LE"));
  }
  return head.starts_with("\xEF\xBB\xBF") ? 3 : 0;
}

std::shared_ptr<const Decoder> Reader::resume(const std::string& /*context*/) const {
  throw FormatError(
      "the input was read in another format up to here; `headrace reset` starts over");
}

void Reader::append_plain(std::string_view source, std::size_t most_bytes, Buffer& out) const {
  Buffer unpacked;
  if (const Compression compression = compression_of(source); compression != Compression::None) {
    const auto decompressor = Decompressor::make(compression);
    for (std::span<char> room; room.empty() && unpacked.size() <= most_bytes;) {
      const std::size_t size = std::min(most_bytes + 1 - unpacked.size(), 4096 + unpacked.size());
      room = {unpacked.reserve(size), size};
      decompressor->run(source, room);
      unpacked.advance_to(room.data());
    }
    if (unpacked.size() <= most_bytes && !decompressor->is_between_members()) {
      throw FormatError(fmt::format("the {} data is {}", name_of(compression),
                                    decompressor->damage().empty() ? "cut short" : "damaged"));
    }
    source = unpacked.view();
  }
  if (source.size() > most_bytes)
    throw FormatError(fmt::format("{} {} bytes", kSourceTooLong, most_bytes));
  std::optional<Transcoder> transcoder = Transcoder::for_source(source, charset_of(source));
  if (!transcoder) return out.append(source);
  std::vector<std::uint32_t> unused;
  transcoder->convert(source, true, out, unused);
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
