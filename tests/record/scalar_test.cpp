#include "record/scalar.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "record/text.h"

namespace headrace {
namespace {

std::string spelled(const Value& value) {
  Arena arena;
  return std::string(spell(value, arena));
}

TEST(ScalarTest, NumbersParseWholeOrNotAtAll) {
  EXPECT_EQ(parse_integer("+007"), 7);
  EXPECT_EQ(parse_integer("-9223372036854775808"), INT64_MIN);
  EXPECT_EQ(parse_integer("9223372036854775808"), std::nullopt);
  EXPECT_EQ(parse_integer("1.0"), std::nullopt);
  EXPECT_EQ(parse_double("-1.5e2"), -150);
  for (const char* text : {"", " 1", "1 ", "+-1", "1,5", "0x10", "inf", "nan", "."}) {
    EXPECT_EQ(parse_integer(text), std::nullopt) << text;
    EXPECT_EQ(parse_double(text), std::nullopt) << text;
  }
}

TEST(ScalarTest, JsonNumbersKeepTheirDigits) {
  for (const char* text : {"0", "-0", "1.50", "1E+2", "1e999", "123456789012345678901234567890"}) {
    EXPECT_EQ(spelled(parse_number(text).value_or(Value())), text);
  }
  for (const char* text : {"", "-", "00420", "+1", "1.", ".5", "1e"}) {
    EXPECT_FALSE(parse_number(text)) << text;
  }
}

TEST(ScalarTest, EachTypeHasOneSpelling) {
  EXPECT_EQ(spelled(Value()), "");
  EXPECT_EQ(spelled(Value::boolean(true)), "true");
  EXPECT_EQ(spelled(Value::real(3.0)), "3.0");
  EXPECT_EQ(spelled(Value::bytes("hi")), "aGk=");
  EXPECT_EQ(spelled(Value::datetime(951'782'400'000'000)), "2000-02-29T00:00:00Z");
  EXPECT_EQ(spelled(Value::datetime(1000)), "1970-01-01T00:00:00.001Z");
  EXPECT_EQ(spelled(Value::datetime(-1)), "1969-12-31T23:59:59.999999Z");
}

TEST(ScalarTest, AComputedDoubleSurvivesItsSpelling) {
  EXPECT_TRUE(rc::check([](std::uint64_t bits) {
    const auto number = std::bit_cast<double>(bits * 0x9E3779B97F4A7C15);
    RC_PRE(std::isfinite(number));
    RC_ASSERT(parse_double(spelled(Value::real(number))).value_or(NAN) == number);
  }));
}

TEST(TextTest, CountsCharactersAndNotBytes) {
  EXPECT_EQ(text::length("aé€😀"), 4);
  EXPECT_EQ(text::prefix("aé€😀", 3), "aé€");
  EXPECT_EQ(text::abbreviate("aé€😀", 2), "aé…");
  EXPECT_EQ(text::make_valid("a\xFFz"), "a\uFFFDz");
  EXPECT_EQ(text::fold("\u00A0 Été "), "été");
}

}  // namespace
}  // namespace headrace
