#pragma once

#include "runtime/stage/stage.h"

namespace headrace::source {

// Tells whether a chunk will give a record. An origin cannot wait to see, since chunks are decoded
// later, on other threads.
class RecordProbe {
 public:
  bool finds_one_in(const Chunk& chunk);

 private:
  bool decodes_to_a_record(std::string_view text, const Chunk& chunk);

  Batch trial_;
};

}  // namespace headrace::source
