#include "record/shape.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <malloc.h>

#include "record/value.h"

namespace headrace {
namespace {

using ::testing::ElementsAre;
using Names = std::vector<std::string_view>;

TEST(ShapeTest, TheSameRequestGivesTheSameShape) {
  ShapeTable table;
  const Shape* shape = table.of(Names{"a", "b"});
  EXPECT_EQ(table.of(Names{"a", "b"}), shape);
  EXPECT_NE(table.of(Names{"b", "a"}), shape);
  EXPECT_EQ(table.with(shape, "c"), table.with(shape, "c"));
  EXPECT_EQ(table.of(Names{"a", "a"}), nullptr);
}

TEST(ShapeTest, TransitionsLeaveTheirRelativesAlone) {
  ShapeTable table;
  const auto names = [](const Shape* of) { return Names(of->names().begin(), of->names().end()); };
  const Shape* base = table.with(table.of(Names{"a"}), "b");
  const Shape* left = table.with(base, "left");
  const Shape* right = table.with(base, "right");
  EXPECT_THAT(names(table.with(table.first(base, 1), "c")), ElementsAre("a", "c"));
  EXPECT_THAT(names(table.without(left, 1)), ElementsAre("a", "left"));
  EXPECT_THAT(names(base), ElementsAre("a", "b"));
  EXPECT_THAT(names(left), ElementsAre("a", "b", "left"));
  EXPECT_THAT(names(right), ElementsAre("a", "b", "right"));
}

TEST(ShapeTest, OnlyHeaderNamesMatchLooselyAndAnExactMatchWins) {
  ShapeTable table;
  const Names names{" Größe ", "ID", "id"};
  EXPECT_EQ(table.of(names, true)->find("größe"), 0);
  EXPECT_EQ(table.of(names, true)->find("id"), 2);
  EXPECT_EQ(table.of(names, false)->find("größe"), Shape::kAbsent);
}

TEST(ShapeTest, RememberedSlotsAreRightInAWideShape) {
  ShapeTable table;
  const Shape* shape = table.of({});
  std::vector<FieldName> names;
  for (int slot = 0; slot < 300; ++slot) {
    shape = table.with(shape, names.emplace_back(std::to_string(slot)).text());
  }
  for (int look = 0; look < 1200; ++look)
    ASSERT_EQ(shape->find(names[look / 2 % 300]), look / 2 % 300);
  EXPECT_EQ(shape->find(FieldName("300")), Shape::kAbsent);
}

TEST(ShapeTest, KeysThatNeverRepeatDoNotPileUp) {
  Memory memory;
  const FieldName wanted("id");
  const Shape* first = memory.shapes.of(Names{"id"});
  memory.reset();
  EXPECT_EQ(memory.shapes.of(Names{"id"}), first);

  const auto in_use = [] { return ::mallinfo2().uordblks + ::mallinfo2().hblkhd; };
  const std::size_t before = in_use();
  for (int key = 0; key < 20'000; ++key) {
    const std::string name = fmt::format("{:01000}", key);
    const Value map = Value::map({{name, Value()}, {"id", Value::integer(key)}}, memory);
    ASSERT_EQ(map.field(wanted)->as_integer(), key);
    if (key % 100 == 0) memory.reset();
  }
  EXPECT_LT(in_use(), before + 5'000'000);
}

}  // namespace
}  // namespace headrace
