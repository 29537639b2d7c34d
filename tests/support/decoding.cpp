#include "tests/support/decoding.h"

#include <fmt/format.h>

#include "formats/json/json_text.h"

namespace headrace::test {
namespace {

std::shared_ptr<const Decoder> open_decoder(const Reader& reader, std::string_view source) {
  const Buffer head(source.substr(0, reader.max_record_bytes()));
  if (head.size() == reader.max_record_bytes()) return reader.open(head.view(), Ending::Full);
  const auto decoder = reader.open(head.view(), Ending::More);
  return decoder ? decoder : reader.open(head.view(), Ending::Final);
}

// Leaves the chunk in `input`.
Cut cut_chunk(const Decoder& decoder, std::string_view rest, DecoderState state, std::size_t size,
              std::size_t limit, Buffer& input) {
  for (;; size *= 4) {
    size = std::min(size, limit);
    input.truncate(0);
    input.append(rest.substr(0, size));
    Cut cut = decoder.cut(input.view(), state, input.size() == limit ? Ending::Full : Ending::More);
    const bool is_all = input.size() < size;
    if (cut.length == 0 && is_all) cut = decoder.cut(input.view(), state, Ending::Final);
    input.truncate(cut.length);
    if (cut.length > 0) return cut;
    if (is_all || size == limit) throw std::logic_error("the decoder makes no progress");
  }
}

}  // namespace

std::vector<std::string> read_placed_pieces(const Reader& reader, std::string_view source,
                                            std::size_t chunk_bytes) {
  auto decoder = open_decoder(reader, source);
  std::vector<std::string> pieces;
  DecoderState state = 0;
  Batch batch;
  for (std::size_t at = decoder->header_bytes; at < source.size(); at += batch.input.size()) {
    batch.reset();
    const Cut cut = cut_chunk(*decoder, source.substr(at), state, chunk_bytes,
                              reader.max_record_bytes(), batch.input);
    if (cut.kind == Cut::Oversized) pieces.push_back(fmt::format("{} !RECORD_TOO_LONG", at));
    if (cut.kind == Cut::Records) decoder->decode_input(batch, state);
    state = cut.state;
    // Made again from what is saved, as after a restart.
    if (cut.next) decoder = reader.resume(cut.next->context);
    const std::size_t first = pieces.size();
    for (const Span& span : batch.spans) pieces.push_back(fmt::format("{} ", at + span.offset));
    for (const Record& record : batch.records)
      pieces[first + record.source] += to_json(record.root);
    for (const Unreadable& piece : batch.unreadable) {
      pieces[first + piece.source] += fmt::format("!{}", piece.code);
    }
  }
  if (!decoder->unfinished(state).empty()) {
    pieces.push_back(fmt::format("{} !INPUT_CUT_SHORT", source.size()));
  }
  return pieces;
}

std::vector<std::string> read_pieces(const Reader& reader, std::string_view source,
                                     std::size_t chunk_bytes) {
  std::vector<std::string> pieces = read_placed_pieces(reader, source, chunk_bytes);
  for (std::string& piece : pieces) piece.erase(0, piece.find(' ') + 1);
  return pieces;
}

}  // namespace headrace::test
