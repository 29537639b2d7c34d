#pragma once

#include <array>
#include <string_view>

namespace headrace {

struct ZoneName {
  std::string_view abbreviation;
  std::string_view full;
  int minutes;  // East of UTC.
};

// Where an abbreviation has several meanings or spellings, the first is taken.
constexpr auto kZoneNames = std::to_array<ZoneName>({
    {"UTC", "Coordinated Universal Time", 0},
    {"GMT", "Greenwich Mean Time", 0},
    {"HST", "Hawaii Standard Time", -600},
    {"AKST", "Alaska Standard Time", -540},
    {"AKDT", "Alaska Daylight Time", -480},
    {"PST", "Pacific Standard Time", -480},
    {"PDT", "Pacific Daylight Time", -420},
    {"MST", "Mountain Standard Time", -420},
    {"MDT", "Mountain Daylight Time", -360},
    {"CST", "Central Standard Time", -360},
    {"CDT", "Central Daylight Time", -300},
    {"EST", "Eastern Standard Time", -300},
    {"EDT", "Eastern Daylight Time", -240},
    {"AST", "Atlantic Standard Time", -240},
    {"ADT", "Atlantic Daylight Time", -180},
    {"NST", "Newfoundland Standard Time", -210},
    {"NDT", "Newfoundland Daylight Time", -150},
    {"WET", "Western European Time", 0},
    {"WET", "Western European Standard Time", 0},
    {"WEST", "Western European Summer Time", 60},
    {"BST", "British Summer Time", 60},
    {"CET", "Central European Time", 60},
    {"CET", "Central European Standard Time", 60},
    {"CEST", "Central European Summer Time", 120},
    {"EET", "Eastern European Time", 120},
    {"EET", "Eastern European Standard Time", 120},
    {"EEST", "Eastern European Summer Time", 180},
    {"MSK", "Moscow Standard Time", 180},
    {"WAT", "Western African Time", 60},
    {"CAT", "Central African Time", 120},
    {"SAST", "South Africa Standard Time", 120},
    {"EAT", "Eastern African Time", 180},
    {"PKT", "Pakistan Time", 300},
    {"IST", "India Standard Time", 330},
    {"CST", "China Standard Time", 480},
    {"HKT", "Hong Kong Time", 480},
    {"JST", "Japan Standard Time", 540},
    {"KST", "Korea Standard Time", 540},
    {"AWST", "Australian Western Standard Time", 480},
    {"ACST", "Australian Central Standard Time", 570},
    {"ACDT", "Australian Central Daylight Time", 630},
    {"AEST", "Australian Eastern Standard Time", 600},
    {"AEDT", "Australian Eastern Daylight Time", 660},
    {"NZST", "New Zealand Standard Time", 720},
    {"NZDT", "New Zealand Daylight Time", 780},
});

}  // namespace headrace
