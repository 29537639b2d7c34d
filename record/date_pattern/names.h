#pragma once

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "record/time_text.h"

namespace headrace {

constexpr std::array<std::string_view, 12> kMonthNames{
    "January", "February", "March",     "April",   "May",      "June",
    "July",    "August",   "September", "October", "November", "December"};
constexpr std::array<std::string_view, 7> kWeekdayNames{
    "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"};
constexpr std::array<std::string_view, 2> kHalfDayNames{"AM", "PM"};
constexpr std::array<std::string_view, 2> kEraNames{"BC", "AD"};
constexpr std::size_t kShortNameLength = 3;

// The same for the first letters of a name in any case, and for nothing else.
constexpr std::uint32_t name_key(std::string_view start) {
  std::uint32_t key = 0;
  for (const char letter : start) key = key << 8 | static_cast<unsigned char>(letter | ' ');
  return key;
}

// The index of a name, whole or short.
template <const auto& kNames>
int scan_name(TimeScanner& scanner) {
  constexpr std::size_t kLength = std::min(kNames[0].size(), kShortNameLength);
  static constexpr auto kKeys = [] {
    std::array<std::uint32_t, kNames.size()> keys{};
    for (std::size_t at = 0; at < keys.size(); ++at)
      keys[at] = name_key(kNames[at].substr(0, kLength));
    return keys;
  }();
  const std::string_view rest = scanner.rest();
  const auto found = rest.size() < kLength
                         ? kKeys.end()
                         : std::ranges::find(kKeys, name_key({rest.data(), kLength}));
  scanner.require(found != kKeys.end());
  if (found == kKeys.end()) return 0;
  const auto index = static_cast<int>(found - kKeys.begin());
  const std::string_view name = kNames[index];
  const bool is_whole =
      rest.size() > kLength && absl::ascii_isalpha(rest[kLength]) &&
      absl::StartsWithIgnoreCase({rest.data(), rest.size()}, {name.data(), name.size()});
  scanner.advance(is_whole ? name.size() : kLength);
  return index;
}

}  // namespace headrace
