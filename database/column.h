#pragma once

#include <cstdint>
#include <string>

namespace headrace::database {

enum class Kind : std::uint8_t {
  Any,  // Its values have types of their own, or none has been seen.
  Boolean,
  Integer,
  Float,  // 32 bits.
  Double,
  Decimal,
  Timestamp,
  Date,
  Time,
  Text,
  Bytes,
  Json,
  Other,  // Read and written as text, such as a UUID or an array.
};

struct Column {
  static constexpr int kUnlimited = 1'000'000'000;

  std::string name;
  Kind kind = Kind::Any;
  int scale = kUnlimited;      // The digits that it keeps after the point.
  int length = kUnlimited;     // In characters.
  bool holds_as_text = false;  // SQLite's text affinity.
  // Its type was chosen from values, so nobody has asked for others to be converted to it.
  bool is_inferred = false;
  bool may_widen = false;
};

}  // namespace headrace::database
