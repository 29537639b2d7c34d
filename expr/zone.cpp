#include "expr/zone.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>

#include "record/field_path.h"
#include "record/time_text.h"

namespace headrace::expr {
namespace {

// Java's short names. BST, which to Java is Bangladesh, is left out as a trap.
constexpr std::pair<std::string_view, std::string_view> kShortNames[] = {
    {"ACT", "Australia/Darwin"},
    {"AET", "Australia/Sydney"},
    {"AGT", "America/Argentina/Buenos_Aires"},
    {"ART", "Africa/Cairo"},
    {"AST", "America/Anchorage"},
    {"BET", "America/Sao_Paulo"},
    {"CAT", "Africa/Harare"},
    {"CNT", "America/St_Johns"},
    {"CST", "America/Chicago"},
    {"CTT", "Asia/Shanghai"},
    {"EAT", "Africa/Addis_Ababa"},
    {"ECT", "Europe/Paris"},
    {"IET", "America/Indiana/Indianapolis"},
    {"IST", "Asia/Kolkata"},
    {"JST", "Asia/Tokyo"},
    {"MIT", "Pacific/Apia"},
    {"NET", "Asia/Yerevan"},
    {"NST", "Pacific/Auckland"},
    {"PLT", "Asia/Karachi"},
    {"PNT", "America/Phoenix"},
    {"PRT", "America/Puerto_Rico"},
    {"PST", "America/Los_Angeles"},
    {"SST", "Pacific/Guadalcanal"},
    {"VST", "Asia/Ho_Chi_Minh"},
};

// +2, GMT+02, UTC-0530 or GMT+5:30, in minutes.
std::optional<int> fixed_offset(std::string_view name) {
  if (name.starts_with("GMT") || name.starts_with("UTC")) name.remove_prefix(3);
  TimeScanner scanner(name);
  const bool is_west = scanner.skip('-');
  if (!is_west) scanner.expect('+');
  const int hours = scanner.number(1, scanner.rest().size() == 3 ? 1 : 2);
  const int minutes = scanner.skip(':') || scanner.at_digit() ? scanner.number(2) : 0;
  if (scanner.failed() || !scanner.at_end() || hours > 23 || minutes > 59) return std::nullopt;
  return (hours * 60 + minutes) * (is_west ? -1 : 1);
}

// Abseil would open any path as a zone, and remembers for good each name that it is asked for.
bool is_in_database(std::string_view name) {
  const auto is_allowed = [](char c) {
    return absl::ascii_isalnum(c) || std::string_view("/_+-").contains(c);
  };
  if (!absl::ascii_isupper(name.front()) || !std::ranges::all_of(name, is_allowed) ||
      name.contains("//")) {
    return false;
  }
  const char* chosen = std::getenv("TZDIR");
  const std::filesystem::path folder =
      chosen != nullptr && *chosen != '\0' ? chosen : "/usr/share/zoneinfo";
  std::error_code error;
  return std::filesystem::is_regular_file(folder / name, error);
}

}  // namespace

Zone::Zone(std::string_view name) : is_named(!name.empty()) {
  if (name.empty() || name == "UTC" || name == "Z") return;
  if (const std::optional<int> minutes = fixed_offset(name)) {
    rules = absl::FixedTimeZone(*minutes * 60);
    return;
  }
  std::string_view full = name;
  for (const auto& [short_name, long_name] : kShortNames) {
    if (name == short_name) full = long_name;
  }
  if (is_in_database(full) && absl::LoadTimeZone(std::string(full), &rules)) return;
  throw SyntaxError(fmt::format("'{}' is not a known time zone", name), 0, name.size(),
                    "Use a name such as Europe/Zurich, or an offset such as GMT+02:00.");
}

}  // namespace headrace::expr
