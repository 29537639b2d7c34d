#pragma once

#include <cstdint>
#include <string>

#include "runtime/errors/redactor.h"
#include "runtime/stage/stage.h"

namespace headrace {

constexpr int kErrorFormatVersion = 1;
constexpr const char* kOriginalsFolder = "originals";  // In the state folder.

// Line numbers for the pieces of one chunk. Cheapest when asked in source order.
class LineCounter {
 public:
  explicit LineCounter(const Chunk& chunk) : chunk_(chunk) {}
  std::uint64_t line_of(std::uint32_t source);

 private:
  const Chunk& chunk_;
  std::size_t counted_to_ = 0;
  std::uint64_t lines_ = 0;
};

// Turns the rejections of one chunk into records. All that it makes lives in the chunk's memory.
class ErrorRecords {
 public:
  ErrorRecords(Chunk& chunk, const Redactor& redactor);

  // What users see: `record`, `stage`, `code`, `message`, `source`, `position`, `time`.
  Value error_record(const Rejection& rejection, std::string_view stage);
  // What a replay starts from: the input as it was read, unmasked. Null if there is none.
  // `only_through` names the stages that rejected it, if it was also delivered elsewhere.
  Value original(std::uint32_t source, std::span<const Value> only_through);

 private:
  Chunk& chunk_;
  const Redactor& redactor_;
  LineCounter lines_;
  std::int64_t time_;
};

}  // namespace headrace
