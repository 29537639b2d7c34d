#pragma once

#include <absl/time/time.h>

#include <string_view>

namespace headrace::expr {

// A time zone, by a name that Java knows: Europe/Zurich, PST, GMT+2 or -08:00.
struct Zone {
  // Throws `SyntaxError`. The name may come from a record.
  explicit Zone(std::string_view name);

  absl::TimeZone rules;
  bool is_named;  // The empty name gives UTC.
};

}  // namespace headrace::expr
