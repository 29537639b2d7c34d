#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace headrace {

constexpr std::array<std::string_view, 12> kMonthNames{
    "January", "February", "March",     "April",   "May",      "June",
    "July",    "August",   "September", "October", "November", "December"};
constexpr std::array<std::string_view, 7> kWeekdayNames{
    "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"};
constexpr std::array<std::string_view, 2> kHalfDayNames{"AM", "PM"};
constexpr std::size_t kShortNameLength = 3;

}  // namespace headrace
