#pragma once

#include <cstdint>
#include <string>

#include "runtime/errors/redactor.h"
#include "runtime/stage/stage.h"

namespace headrace {

constexpr int kErrorFormatVersion = 1;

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
  // Its attributes serve `record:errorCode()` and the like, in the settings of the destination.
  Record error_record(const Rejection& rejection, std::string_view stage);

 private:
  Value place_of(std::uint32_t source, std::uint64_t line);

  Chunk& chunk_;
  const Redactor& redactor_;
  LineCounter lines_;
  std::int64_t time_;
  std::string_view milliseconds_;
  const Shape* error_shape_;
  const Shape* position_shape_;
};

}  // namespace headrace
