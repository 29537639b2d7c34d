#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "record/buffer.h"

struct UConverter;

namespace headrace {

// Makes UTF-8 of text in another encoding. For one thread at a time.
class Transcoder {
 public:
  // Stands for bytes that are invalid in the source. It is not UTF-8, so that record is rejected.
  static constexpr std::string_view kInvalid = "\xF8\xFF\xF8";

  // Why text in `charset` cannot be read, or nothing.
  static std::string fault_in(const std::string& charset);
  // Nothing for UTF-8, which no name also stands for. A byte-order mark goes before the name.
  // Throws `FormatError`.
  static std::optional<Transcoder> for_source(std::string_view head, const std::string& charset);

  // `bytes` start at a character. An unfinished one at their end is left out, unless `is_final`.
  // `offsets` tells where in `bytes` each new byte of `out` comes from, and then where they end.
  void convert(std::string_view bytes, bool is_final, Buffer& out,
               std::vector<std::uint32_t>& offsets);

 private:
  explicit Transcoder(const std::string& charset);

  std::unique_ptr<UConverter, void (*)(UConverter*)> converter_;
  std::vector<char16_t> units_;
  std::vector<std::int32_t> unit_offsets_;
};

}  // namespace headrace
