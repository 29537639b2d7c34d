#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "stages/processors/type_converter/number_format.h"
#include "stages/processors/type_converter/time_format.h"

namespace headrace::conversion {

// Gives values one type. Immutable.
class Conversion {
 public:
  explicit Conversion(Settings& settings);

  Type target() const { return target_; }
  // Changes `value`, or returns a fault that goes on from its name: "is not a number".
  std::string_view apply(Value& value, Arena& arena) const;

 private:
  std::string_view to_text(Value& value, Arena& arena) const;
  std::string_view to_datetime(std::string_view text, Value& value) const;
  std::string_view to_number(std::string_view plain, Value& value, Arena& arena) const;

  Type target_;
  TimeFormat times_;
  NumberFormat numbers_;
  bool drops_digits_;
};

}  // namespace headrace::conversion
