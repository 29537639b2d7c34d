#include "record/field_path.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "formats/json/json_text.h"
#include "record/text.h"

namespace headrace {
namespace {

class FieldPathTest : public ::testing::Test {
 protected:
  std::string find(std::string_view path, std::string_view json) {
    const Value root = parse_json(json, memory);
    const Value* found = FieldPath::parse(path).find(root);
    return found != nullptr ? to_json(*found) : "nothing";
  }

  std::string set_zero(std::string_view path, std::string_view json) {
    Value root = parse_json(json, memory);
    return FieldPath::parse(path).set(root, Value::integer(0), memory) ? to_json(root) : "refused";
  }

  Memory memory;
};

TEST_F(FieldPathTest, FollowsNamesAndIndexes) {
  const char* json = R"({"a":{"b":[10,{"c":null}]}})";
  EXPECT_EQ(find("/", json), json);
  EXPECT_EQ(find("/a/b[0]", json), "10");
  EXPECT_EQ(find("/a/b[1]/c", json), "null");
  EXPECT_EQ(find("[1][0]", "[1,[2]]"), "2");
  for (const char* path : {"/A", "/a/b[2]", "/a/b/c", "/a/b[0]/c", "/a/b[0][0]"}) {
    EXPECT_EQ(find(path, json), "nothing") << path;
  }
}

TEST_F(FieldPathTest, AQuotedNameIsLiteral) {
  const char* json = R"({"km/h":1,"it's":2,"x[0]":3,"":4,"*":5,"two words":6})";
  EXPECT_EQ(find("/'km/h'", json), "1");
  EXPECT_EQ(find(R"(/'it\'s')", json), "2");
  EXPECT_EQ(find(R"(/"x[0]")", json), "3");
  EXPECT_EQ(find("/''", json), "4");
  EXPECT_EQ(find("/'*'", json), "5");
  EXPECT_EQ(find("/two words", json), "6");
}

TEST_F(FieldPathTest, AnyNameCanBeAddressed) {
  EXPECT_TRUE(rc::check([&](const std::string& bytes) {
    const std::string name = text::make_valid(bytes);
    const Value root =
        Value::map({{name + "x", Value::integer(1)}, {name, Value::integer(2)}}, memory);
    RC_ASSERT(FieldPath().child(name).find(root) == &root.items()[1]);
  }));
}

TEST_F(FieldPathTest, WildcardsReachEveryMatch) {
  EXPECT_EQ(set_zero("/l[*]/p_*", R"({"l":[{"p_a":1,"q":1},{"p_":1},7]})"),
            R"({"l":[{"p_a":0,"q":1},{"p_":0},7]})");
  EXPECT_EQ(set_zero("/a?", R"({"a":1,"aé":1,"abc":1})"), R"({"a":1,"aé":0,"abc":1})");
  EXPECT_EQ(set_zero("/z*", R"({"a":1})"), R"({"a":1})");
  EXPECT_EQ(find("/l[*]/x", R"({"l":[{},{"x":1},{"x":2}]})"), "1");
}

TEST_F(FieldPathTest, SetsOnlyWhereTheParentExists) {
  EXPECT_EQ(set_zero("/b", R"({"a":1})"), R"({"a":1,"b":0})");
  EXPECT_EQ(set_zero("[1]", "[5]"), "[5,0]");
  EXPECT_EQ(set_zero("/", "[5]"), "0");
  EXPECT_EQ(set_zero("[2]", "[5]"), "refused");
  EXPECT_EQ(set_zero("/x/y", "{}"), "refused");
  EXPECT_EQ(set_zero("/a/y", R"({"a":1})"), "refused");
}

TEST_F(FieldPathTest, HidingMatchesEverySpellingAndRepeat) {
  const Value root = parse_json(R"({"card":1," CARD ":2,"Card#2":3,"cards":4,"card#x":5})", memory);
  std::string seen;
  FieldPath::parse("/card").visit_alike(root, [&](const Value& value) { seen += to_json(value); });
  EXPECT_EQ(seen, "123");
}

TEST_F(FieldPathTest, ASyntaxErrorPointsAtTheFault) {
  const auto fault_at = [](const std::string& path) {
    try {
      FieldPath::parse(path);
    } catch (const SyntaxError& error) {
      return static_cast<int>(error.offset);
    }
    return -1;
  };
  EXPECT_EQ(fault_at("a"), 0);
  EXPECT_EQ(fault_at("/a/"), 2);
  EXPECT_EQ(fault_at("/a/'b"), 3);
  EXPECT_EQ(fault_at("/'a'b"), 4);
  for (const char* path : {"/a[", "/a[]", "/a[-1]", "/a[x]", "/a[99999999999999999999]"}) {
    EXPECT_EQ(fault_at(path), 2) << path;
  }
  std::string deep;
  for (int step = 0; step < kMaxDepth; ++step) deep += "/a";
  EXPECT_EQ(fault_at(deep), -1);
  EXPECT_EQ(fault_at(deep + "/a"), 0);
}

}  // namespace
}  // namespace headrace
