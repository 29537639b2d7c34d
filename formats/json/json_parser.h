#pragma once

#include <memory>
#include <string_view>

#include "record/value.h"

namespace headrace {

// Builds values from JSON text. Plain strings and the digits of numbers point into that text.
class JsonParser {
 public:
  explicit JsonParser(Memory& memory);
  ~JsonParser();

  // `text` is one value, with padding after it. Returns what is wrong with it, or nothing.
  std::string_view parse(std::string_view text, Value& result);

 private:
  class Builder;
  std::unique_ptr<Builder> builder_;
};

}  // namespace headrace
