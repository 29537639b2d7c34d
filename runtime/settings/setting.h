#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

namespace headrace {

// The one declaration of a setting. Loading, validation, forms and the reference derive from it.
struct Setting {
  // The setting applies only while the choice `key`, declared before it, is `value`.
  struct When {
    std::string key;
    std::string value;
  };

  std::string key;
  std::string help;
  // The default, as a user would type it; "" for none. Without one, the setting is required.
  std::optional<std::string> fallback;
  std::vector<std::string> choices;
  std::int64_t min = 0;
  std::int64_t max = std::numeric_limits<std::int64_t>::max();
  When when;
  bool advanced = false;
  // An expression that is evaluated for each of some fields, with the `f:` functions.
  bool visits_fields = false;

  // These follow from how the setting is read.
  std::string kind;  // "text", "folder", "conditions", "group", ...
  std::vector<Setting> children;
};

// A count, or a share of some total.
struct Threshold {
  double amount = 0;
  bool is_percentage = false;
};

}  // namespace headrace
