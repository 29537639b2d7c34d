#pragma once

#include <cstdint>
#include <string>

#include "formats/reader.h"

namespace headrace::source {

// How far a source was read, and proof of what was in it. Offsets count its bytes as they are
// once decompressed, in their own encoding.
struct Position {
  std::uint64_t offset = 0;
  std::uint64_t line = 1;
  std::uint64_t digest = 0;  // Of the bytes from `start` to `offset`.
  DecoderState decoder_state = 0;
  // What the format was shown to learn the layout. A resumed file shows it the same again.
  std::uint64_t head_bytes = 0;
  Ending head_ending = Ending::More;
  bool after_unterminated_line = false;
  bool has_unkept_errors = false;  // The file is the only copy of some rejected input.
  std::uint64_t start = 0;         // After a run of NUL bytes, as truncation under a writer leaves.
  std::string context;             // Of the decoder, if the source has changed it.
};

}  // namespace headrace::source
