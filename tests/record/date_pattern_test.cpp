#include "record/date_pattern/date_pattern.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <limits>
#include <random>

#include "record/field_path.h"
#include "record/iso8601.h"
#include "record/scalar.h"

namespace headrace {
namespace {

using ::testing::HasSubstr;

absl::TimeZone zone_named(const std::string& name) {
  absl::TimeZone zone;
  EXPECT_TRUE(absl::LoadTimeZone(name, &zone));
  return zone;
}

std::string iso(std::int64_t utc) {
  Arena arena;
  return std::string(spell(Value::datetime(utc), arena));
}

// The time in UTC, or the fault.
std::string parsed(std::string_view pattern, std::string_view text) {
  Timestamp time;
  const std::string_view fault =
      pattern.empty() ? parse_iso8601(text, time)
                      : DatePattern(pattern).parse(text, zone_named("Europe/Zurich"), time);
  return fault.empty() ? iso(time.utc()) : std::string(fault);
}

TEST(DatePatternTest, ItReadsWhatLogsAndExportsHold) {
  for (const auto& [pattern, text, expected] : std::vector<std::array<std::string, 3>>{
           {"dd/MMM/yyyy:HH:mm:ss Z", "17/May/2015:10:05:03 -0730", "2015-05-17T17:35:03Z"},
           {"MM/dd/yy hh:mm a", "1/5/68 12:07 am", "2068-01-05T00:07:00Z"},
           {"MM/dd/yy hh:mm a", "01/05/69 12:07 PM", "1969-01-05T12:07:00Z"},
           {"EEE MMM d HH:mm:ss yyyy", "Fri Jan  5 01:02:03 2024", "2024-01-05T01:02:03Z"},
           {"EEEE, d MMMM yyyy", "thursday, 29 FEBRUARY 2024", "2024-02-29T00:00:00Z"},
           {"yyyyMMddHHmmssSSS", "20240131093000250", "2024-01-31T09:30:00.250Z"},
           {"yyyy-MM-dd'T'HH:mm:ss.SX", "2024-01-31T09:30:00.5+01", "2024-01-31T08:30:00.500Z"},
           {"yyyy-DDD k 'o''clock'", "2024-366 24 o'clock", "2024-12-31T00:00:00Z"},
           {"yyyy-MM-dd HH:mm z", "2024-10-27 02:30 CEST", "2024-10-27T00:30:00Z"},
           {"yyyy-MM-dd HH:mm z", "2024-10-27 02:30 CET", "2024-10-27T01:30:00Z"},
           {"yyyy-MM-dd HH:mm z", "2024-10-27 02:30 GMT+02:00", "2024-10-27T00:30:00Z"},
           {"yyyy年M月d日", "2024年1月31日", "2024-01-31T00:00:00Z"},
           {"", "2024-01-31", "2024-01-31T00:00:00Z"},
           {"", "2024-01-31 09:30:00,25 +0100", "2024-01-31T08:30:00.250Z"},
           {"", "2024-01-31t093015z", "2024-01-31T09:30:15Z"}}) {
    EXPECT_EQ(parsed(pattern, text), expected) << text;
  }
}

TEST(DatePatternTest, NothingRollsOverOrIsLeftOver) {
  for (const auto& [pattern, text, fault] : std::vector<std::array<std::string, 3>>{
           {"dd.MM.yyyy", "30.02.2024", "date that does not exist"},
           {"dd.MM.yyyy", "01.13.2024", "date that does not exist"},
           {"yyyy-DDD", "2023-366", "date that does not exist"},
           {"dd.MM.yyyy", "01.02.24", "does not match"},
           {"dd.MM.yyyy", "01.02.20245", "does not match"},
           {"d MMM yyyy", "1 Marc 2024", "does not match"},
           {"yyyyMd", "2024111", "does not match"},
           {"HH:mm", "24:00", "time of day"},
           {"hh:mm a", "13:00 PM", "time of day"},
           {"HH:mm a", "13:00 AM", "time of day"},
           {"EEE dd.MM.yyyy", "Mon 31.01.2024", "weekday"},
           {"yyyy-MM-dd HH:mm z", "2024-01-31 09:30 CEST", "zone name"},
           {"yyyy-MM-dd HH:mm z", "2024-01-31 09:30 IST", "zone name"},
           {"", "2023-02-29", "date that does not exist"},
           {"", "2024-01-31T09.5", "ISO 8601"},
           {"", "2024-01-31T09:30:00+24:00", "ISO 8601"}}) {
    EXPECT_THAT(parsed(pattern, text), HasSubstr(fault)) << text;
  }
}

TEST(DatePatternTest, CommonSlipsInAPatternAreFound) {
  for (const char* pattern : {"YYYY-MM-dd", "yyyy-MM-ddTHH", "yyyy 'open"})
    EXPECT_THROW(DatePattern{pattern}, SyntaxError) << pattern;
  for (const char* pattern : {"yyyy-mm-dd", "yyyy-MM-DD", "yyyy-MM-dd hh:mm", "yyyy-MM-dd HH:MM",
                              "yyyy-MM-dd HH:mm:SS", "MMM d HH:mm:ss"})
    EXPECT_NE(DatePattern(pattern).ambiguity(), "") << pattern;
  for (const char* pattern : {"yyyy", "yyyy-MM", "yyyy-DDD HH", "d MMM yy h:mm:ss.S a"})
    EXPECT_EQ(DatePattern(pattern).ambiguity(), "") << pattern;
}

TEST(DatePatternTest, ItWritesAsAbseilDoesAndReadsThatBack) {
  const DatePattern pattern("EEE EEEE d MMM MMMM yyyy DDD hh:mm:ss.SSSSSS a XXX");
  std::mt19937_64 random(1);
  Arena arena;
  for (const char* name : {"UTC", "America/St_Johns", "Australia/Lord_Howe"}) {
    const absl::TimeZone zone = zone_named(name);
    for (int round = 0; round < 2000; ++round) {
      const auto utc =
          static_cast<std::int64_t>(random() % 8'000'000'000'000'000) - 1'000'000'000'000'000;
      const absl::Time instant = absl::FromUnixMicros(utc);
      const std::string_view text = pattern.format(utc, zone, arena);
      ASSERT_EQ(text, absl::FormatTime("%a %A ", instant, zone) +
                          std::to_string(zone.At(instant).cs.day()) +
                          absl::FormatTime(" %b %B %Y %j %I:%M:%E6S %p ", instant, zone) +
                          (name[0] == 'U' ? "Z" : absl::FormatTime("%Ez", instant, zone)));
      Timestamp time;
      ASSERT_EQ(pattern.parse(text, zone, time), "");
      ASSERT_EQ(time.utc(), utc);
      ASSERT_EQ(parse_iso8601(iso(utc), time), "");
      ASSERT_EQ(time.utc(), utc);
    }
  }
}

// MMMM and X read what MMM and Z do, but have no fixed layout.
TEST(DatePatternTest, TheFixedLayoutChangesNoResult) {
  const std::string sample = "29/Feb/2024:10:05:03 -0730";
  for (std::size_t at = 0; at < sample.size(); ++at) {
    for (int byte = 0; byte < 256; ++byte) {
      std::string text = sample;
      text[at] = static_cast<char>(byte);
      ASSERT_EQ(parsed("dd/MMM/yyyy:HH:mm:ss Z", text), parsed("dd/MMMM/yyyy:HH:mm:ss X", text));
    }
  }
}

TEST(DatePatternTest, EveryInstantCanBeSpelled) {
  EXPECT_EQ(iso(std::numeric_limits<std::int64_t>::max()), "294247-01-10T04:00:54.775807Z");
  EXPECT_EQ(iso(std::numeric_limits<std::int64_t>::min()), "-290308-12-21T19:59:05.224192Z");
}

}  // namespace
}  // namespace headrace
