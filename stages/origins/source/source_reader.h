#pragma once

#include <optional>

#include "formats/bytes/transcoder.h"
#include "runtime/stage/stage.h"
#include "stages/origins/source/byte_source.h"
#include "stages/origins/source/digest.h"
#include "stages/origins/source/position.h"

namespace headrace::source {

// What may follow the bytes that a source has now.
enum class Rest : std::uint8_t {
  More,
  Lines,  // More lines may come, but none that belongs to the last record.
  Nothing,
};

enum class Step : std::uint8_t {
  Chunk,
  Incomplete,  // What is left may be half written. Ask again once it has grown, or is quiet.
  Damaged,     // The chunk says why no more can be read.
  End,
};

// Whether this much of a source would show a byte-order mark, or that it is compressed.
inline bool shows_signature(std::string_view head) {
  return head.size() >= kSignatureBytes || head.contains('\n');
}

// Cuts one source into chunks of UTF-8 that end on record boundaries.
class SourceReader {
 public:
  SourceReader(std::string name, ByteSource& bytes, const Reader& reader, std::size_t chunk_bytes);

  // Goes on from `position` if the source begins with what that covers. If not, neither this nor
  // the bytes can be used further.
  bool resume(const Position& position);

  // Throws `FormatError` if the source cannot be read at all.
  Step read(Chunk& chunk, Rest rest);
  bool at_end() const;

  const Position& position() const { return position_; }

 private:
  void skip_nuls();
  Buffer& raw_input(Batch& batch) { return transcoder_ ? untranscoded_ : batch.input; }
  void transcode(bool is_final, Batch& batch);
  std::shared_ptr<const Decoder> open_head(Batch& batch);
  bool open_decoder(Rest rest, Batch& batch);
  Step read_chunk(Chunk& chunk, Rest rest);
  Step read_records(Chunk& chunk, Rest rest);
  Step read_rest_of_line(Chunk& chunk, Rest rest);
  Step report_fault(Batch& batch, Rest rest);
  void advance(std::size_t length, Batch& batch);
  void reject_unkept(Batch& batch, std::string_view code, std::string message);

  std::string name_;
  ByteSource& bytes_;
  const Reader& reader_;
  std::size_t chunk_bytes_;
  Position position_;
  Digest digest_;
  std::optional<Transcoder> transcoder_;
  Buffer untranscoded_;
  Buffer head_;  // Until the decoder is open.
  std::shared_ptr<const Decoder> decoder_;
  bool has_given_up_ = false;
};

}  // namespace headrace::source
