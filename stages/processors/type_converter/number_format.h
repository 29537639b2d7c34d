#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "record/arena.h"
#include "runtime/settings/settings.h"

namespace headrace::conversion {

// How a country writes numbers. A plain number has a point, and nothing between its thousands.
class NumberFormat {
 public:
  explicit NumberFormat(Settings& settings);

  // Nothing if a separator is out of place. Whether the rest is a number is not checked.
  std::optional<std::string_view> to_plain(std::string_view text, Arena& arena) const {
    return decimal_ == '.' && thousands_.empty() ? text : rewrite(text, arena);
  }
  std::string_view from_plain(std::string_view plain, Arena& arena) const;

 private:
  std::optional<std::string_view> rewrite(std::string_view text, Arena& arena) const;

  char decimal_ = '.';
  std::vector<std::string> thousands_;  // Any of these.
};

// A plain number as JSON has it: no plus, no leading zeros, and digits on both sides of a point.
std::string_view as_json_number(std::string_view plain, Arena& arena);

}  // namespace headrace::conversion
