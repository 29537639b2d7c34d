#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "record/date_pattern/date_pattern.h"
#include "runtime/settings/settings.h"

namespace headrace::conversion {

// How one field's times are written: the settings `format`, `zone` and `clock_change`.
class TimeFormat {
 public:
  enum class Use : std::uint8_t { Read, Write, Count };

  TimeFormat(Settings& settings, Use use);

  // By the first format that fits. Returns a fault, or sets `time`.
  std::string_view read(std::string_view text, Timestamp& time) const;
  std::string_view write(std::int64_t utc, Arena& arena) const;
  bool writes_a_count() const { return std::holds_alternative<Epoch>(forms_.front()); }

 private:
  struct Iso8601 {};
  // A count since 1970.
  struct Epoch {
    std::string_view read(std::string_view text, Timestamp& time) const;
    std::string_view write(std::int64_t utc, Arena& arena) const;

    std::int64_t unit;  // In microseconds.
    int unit_digits;
  };
  using Form = std::variant<Iso8601, Epoch, DatePattern>;

  static Form form_of(const std::string& name);
  void add(const std::string& name, Use use, Settings& settings);

  std::vector<Form> forms_;
  absl::TimeZone zone_;
  ClockChange clock_change_;
  std::string mismatch_;
};

}  // namespace headrace::conversion
