#include "record/value.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <nlohmann/json.hpp>

#include "formats/json/json_text.h"
#include "record/field_path.h"

namespace headrace {
namespace {

TEST(ValueTest, SharedRecordsDoNotSeeEachOthersChanges) {
  Memory memory;
  Value first = parse_json(R"({"a":{"b":[1]},"c":2})", memory);
  Value second = first.share();
  ASSERT_TRUE(FieldPath::parse("/a/b[0]").set(first, Value::integer(7), memory));
  ASSERT_TRUE(FieldPath::parse("/a/b[1]").set(second, Value::integer(8), memory));
  first.add_field("x", Value(), memory);
  second.remove_field(1, memory);
  EXPECT_EQ(to_json(first), R"({"a":{"b":[7]},"c":2,"x":null})");
  EXPECT_EQ(to_json(second), R"({"a":{"b":[1,8]}})");
}

TEST(ValueTest, SharedMapsBehaveLikeIndependentCopies) {
  using Model = nlohmann::ordered_json;
  EXPECT_TRUE(rc::check([](const std::vector<unsigned>& choices) {
    Memory memory;
    std::vector<Model> models{Model::parse(R"({"inner":{}})")};
    std::vector<Value> values{parse_json(models[0].dump(), memory)};
    for (const unsigned choice : choices) {
      const std::size_t which = choice / 32 % values.size();
      const std::string name(1, static_cast<char>('a' + choice / 4 % 8));
      if (choice % 4 == 0) {
        values.push_back(values[which].share());
        models.push_back(Model(models[which]));
      } else if (choice % 4 == 1) {
        if (models[which].erase(name) == 0) continue;
        values[which].remove_field(values[which].shape()->find(name), memory);
      } else {
        const std::string path = (choice % 4 == 2 ? "/inner/" : "/") + name;
        RC_ASSERT(FieldPath::parse(path).set(values[which], Value::integer(choice), memory));
        models[which][Model::json_pointer(path)] = choice;
      }
    }
    for (std::size_t i = 0; i < values.size(); ++i)
      RC_ASSERT(to_json(values[i]) == models[i].dump());
  }));
}

TEST(ValueTest, ACopyOutlivesItsSource) {
  const char* json = R"({"t":"text","n":[1.50,12345678901234567890123],"m":{}})";
  Memory source;
  Memory target;
  const Value copy = parse_json(json, source).copy_into(target);
  source.reset();
  parse_json(R"(["overwrites overwrites overwrites overwrites",1,2,3,4,5,6,7,8,9])", source);
  EXPECT_EQ(to_json(copy), json);
  EXPECT_EQ(copy.depth(), 2);
}

TEST(ValueTest, EqualityIsByTypeContentAndOrder) {
  Memory memory;
  const auto equal = [&](const char* a, const char* b) {
    return parse_json(a, memory) == parse_json(b, memory);
  };
  EXPECT_TRUE(equal(R"({"a":[1.50]})", R"({"a":[1.5]})"));
  EXPECT_FALSE(equal("1", R"("1")"));
  EXPECT_FALSE(equal("[1]", "[1,1]"));
  EXPECT_FALSE(equal(R"({"a":1,"b":1})", R"({"b":1,"a":1})"));
}

}  // namespace
}  // namespace headrace
