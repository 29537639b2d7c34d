#include <fmt/format.h>

#include <string>
#include <vector>

#include "formats/byte_scan.h"
#include "formats/json/json_text.h"
#include "fuzz/fuzz.h"
#include "tests/support/decoding.h"

namespace headrace::fuzz {
namespace {

void require_same(const std::string& one, const std::string& other, std::string_view claim) {
  if (one != other) require(false, fmt::format("{}:\n{:?}\n{:?}", claim, one, other));
}

std::string records_of(const Batch& batch) {
  std::string all;
  for (const Record& record : batch.records) all += to_json(record.root);
  return all;
}

void check_cuts(const Reader& reader, std::string_view source) {
  const auto read = [&](std::size_t chunk_bytes) {
    return fmt::to_string(fmt::join(test::read_placed_pieces(reader, source, chunk_bytes), "\n"));
  };
  const std::string whole = read(source.size() + 1);
  for (const std::size_t chunk_bytes : {1, 23}) {
    require_same(whole, read(chunk_bytes), "the cuts change nothing");
  }
}

// Masking decodes a record's piece again, and replay reads it on its own.
void check_record(const Reader& reader, const Decoder& decoder, const Batch& batch,
                  const Record& record) {
  const std::string json = to_json(record.root);
  require(is_valid_utf8(json), "a record is UTF-8");
  require(record.root.depth() <= kMaxDepth, "nesting is limited");
  Memory memory;
  require_same(json, to_json(parse_json(json, memory)), "a record is written as valid JSON");
  if (batch.piece(record.source).empty()) return;
  Batch again;
  decoder.decode_again(batch, record.source, again);
  require_same(json, records_of(again), "a piece decodes the same again");
  Batch alone;
  reader.read_all(decoder.standalone_of(batch, record.source), alone);
  require_same(json, records_of(alone), "a piece reads the same on its own");
}

}  // namespace

void check_reader(const Reader& reader, std::string_view source) {
  Batch batch;
  std::shared_ptr<const Decoder> decoder;
  try {
    check_cuts(reader, source);
    decoder = reader.read_all(source, batch);
  } catch (const FormatError&) {
    return;
  }
  require(batch.spans.size() == batch.records.size() + batch.unreadable.size(),
          "each piece is a record or an error");
  for (const Unreadable& piece : batch.unreadable) {
    require(is_valid_utf8(piece.message), "a message is UTF-8");
  }
  if (batch.records.empty()) return;
  check_record(reader, *decoder, batch, batch.records.front());
  check_record(reader, *decoder, batch, batch.records.back());
}

}  // namespace headrace::fuzz
