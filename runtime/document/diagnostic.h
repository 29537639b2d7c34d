#pragma once

#include <string>

namespace headrace {

// In a pipeline file; both count from 1.
struct Place {
  int line = 1;
  int column = 1;

  auto operator<=>(const Place&) const = default;
};

// One thing that is wrong with a pipeline.
struct Diagnostic {
  Place place;
  std::string message;
  std::string hint;
  // The keys that lead to the setting, such as "stages/hide/masks/0/regex".
  std::string setting;
  // The faulty bytes within the setting's text, where that is known.
  std::size_t offset = 0;
  std::size_t length = 0;
};

}  // namespace headrace
