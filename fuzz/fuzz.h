#pragma once

#include <cstddef>
#include <string_view>
#include <utility>

#include "formats/reader.h"

// Each target takes any bytes, and aborts if something does not hold.
namespace headrace::fuzz {

void csv(std::string_view input);
void json(std::string_view input);
void xml(std::string_view input);
void apache_log(std::string_view input);
void w3c_log(std::string_view input);
void fixed_width(std::string_view input);
void text(std::string_view input);
void regex(std::string_view input);
void plain_bytes(std::string_view input);
void field_path(std::string_view input);
void expression(std::string_view input);
void date_pattern(std::string_view input);

void require(bool holds, std::string_view claim);

// Settings, taken from the input's last byte. So a seed is a plain file and one byte more.
class Choices {
 public:
  explicit Choices(std::string_view& input) {
    if (input.empty()) return;
    left_ = static_cast<unsigned char>(input.back());
    input.remove_suffix(1);
  }

  std::size_t below(std::size_t count) { return std::exchange(left_, left_ / count) % count; }
  bool flag() { return below(2) == 1; }
  std::size_t max_record_bytes() { return flag() ? 64 : Reader::kDefaultMaxRecordBytes; }

 private:
  std::size_t left_ = 0;
};

// What every reader promises, whatever the source holds.
void check_reader(const Reader& reader, std::string_view source);

}  // namespace headrace::fuzz
