#include <fmt/format.h>

#include "tests/support/pipeline_test.h"

namespace headrace::test {
namespace {

using ::testing::ElementsAre;
using ParseTest = PipelineTest;

TEST_F(ParseTest, OneValueReplacesItsFieldAndAnythingElseIsRejectedUnchanged) {
  put("a", R"({"p":"{\"a\":[1.10,\"x\\n\"]}"} {"p":" "} {"p":null} {"p":"{} {}"} {"p":"{\"a\":"}
              {"p":7} {} {"p":"true"})");
  run({.stages = {"type: parse\nfield: /p\nformat: json"}});
  EXPECT_EQ(output(), (Strings{R"({"p":{"a":[1.10,"x\n"]}})", R"({"p":null})", R"({"p":null})",
                               R"({"p":true})"}));
  EXPECT_THAT(errors("message"),
              ElementsAre(HasSubstr("several records"), HasSubstr("not valid JSON"),
                          HasSubstr("neither text nor bytes"), HasSubstr("no such field")));
  EXPECT_EQ(errors("record")[0], R"({"p":"{} {}"})");
}

TEST_F(ParseTest, AJsonArrayIsOneValueUnlessItIsToBeSplit) {
  put("a", R"({"p":"[]"} {"p":"[7]"} {"p":"[8,9]"})");
  run({.stages = {"type: parse\nfield: /p\nformat: json"}});
  EXPECT_EQ(output("p"), (Strings{"[]", "[7]", "[8,9]"}));
  run({.stages = {"type: parse\nfield: /p\nformat: json\nrecords: split"}}, {.fresh = true});
  EXPECT_EQ(output("p"), (Strings{"7", "8", "9"}));
}

TEST_F(ParseTest, AnXmlRootIsOneValueUnlessItIsToBeSplit) {
  put("a", R"({"p":"<o id='1'><n>x</n></o>"})");
  run({.stages = {"type: parse\nfield: /p\nformat: xml"}});
  EXPECT_EQ(output("p"), Strings{R"({"@id":"1","n":"x"})"});
  for (const std::string how : {"xml\nrecords: split", "{type: xml, element: /*/*}"}) {
    run({.stages = {"type: parse\nfield: /p\nformat: " + how}}, {.fresh = true});
    EXPECT_EQ(output("p"), Strings{R"({"#text":"x"})"});
  }
}

TEST_F(ParseTest, RowsWithoutAHeaderHaveOneDelimiter) {
  put("a", R"({"p":"a|b"} {"p":"x,y|z"})");
  run({.stages = {"type: parse\nfield: /p\nformat: {type: csv, columns: [a, b]}"}});
  EXPECT_EQ(output("p"), Strings{R"({"a":"x","b":"y|z"})"});
  EXPECT_THAT(errors("message"), ElementsAre(HasSubstr("`delimiter`")));
}

TEST_F(ParseTest, BytesMayBeCompressed) {
  put("a", "{}");
  run({.stages = {"type: python\nscript: |\n  import gzip\n  for record in records:\n"
                  "    record.value['p'] = gzip.compress(b'[1]')\n    output.write(record)",
                  "type: parse\nfield: /p\nformat: json"}});
  EXPECT_EQ(output(), Strings{R"({"p":[1]})"});
}

TEST_F(ParseTest, SeveralRecordsBecomeAListOrAreSplit) {
  put("a", R"({"id":1,"p":"a;b\n1;2\n3;4"} {"id":2,"p":""} {"id":3,"p":"a;b\n1;2\n1;2;3"})");
  run({.stages = {"type: parse\nfield: /p\nformat: csv\nrecords: list"}});
  EXPECT_EQ(output("p"), (Strings{R"([{"a":"1","b":"2"},{"a":"3","b":"4"}])", "[]"}));
  const Ran ran =
      run({.stages = {"type: parse\nfield: /p\nformat: csv\nrecords: split"}}, {.fresh = true});
  EXPECT_EQ(output(),
            (Strings{R"({"id":1,"p":{"a":"1","b":"2"}})", R"({"id":1,"p":{"a":"3","b":"4"}})"}));
  EXPECT_EQ(ran.counts(), "3 read, 2 written, 1 errors, 1 dropped");
}

TEST_F(ParseTest, TheResultCanReplaceTheRecord) {
  put("a", R"({"p":"1,2"} {"p":""})");
  run({.stages = {"type: parse\nfield: /p\ninto: /\nformat: {type: csv, columns: [a, b]}"}});
  EXPECT_EQ(output(), Strings{R"({"a":"1","b":"2"})"});
  EXPECT_THAT(errors("message"), ElementsAre(HasSubstr("nothing to replace the record with")));
}

// Keys that never repeat, and enough text that one batch is decoded in several slices.
TEST_F(ParseTest, SerializingAndThenParsingGivesBackEveryRecord) {
  std::string input;
  for (int n = 0; n < 8000; ++n) {
    input += fmt::format(R"({{"key{0}":{{"n":{0}.50,"t":"{1}","e":"\"{0}"}},"l":[{0},null]}})"
                         "\n",
                         n, std::string(n % 600, static_cast<char>('a' + n % 26)));
  }
  put("a", input);
  const Chain chain{.stages = {"type: serialize\nfield: /", "type: parse\nfield: /\nformat: json"}};
  for (const std::size_t chunk_bytes : {1000, 4'000'000}) {
    run(chain, {.threads = 2, .chunk_bytes = chunk_bytes, .fresh = true});
    EXPECT_TRUE(published_text(folder / "out") == input) << chunk_bytes;
  }
}

TEST_F(ParseTest, SerializeWritesOneRecordWithNoLineEnd) {
  put("a", R"({"m":{"a":1,"b":"x,y"}} {"m":null} {"m":7} {})");
  run({.stages = {"type: serialize\nfield: /m\ninto: /row\nformat: {type: csv, header: false}"}});
  EXPECT_EQ(output("row"), (Strings{R"(1,"x,y")", "null"}));
  EXPECT_THAT(errors("message"), ElementsAre(HasSubstr("only a map"), HasSubstr("no such field")));
}

TEST_F(ParseTest, TextThatAMaskedFieldComesFromIsHiddenInErrors) {
  put("a", R"({"p":"{\"card\":\"4111\","} {"p":"{\"card\":\"4222\"}"})");
  run({.stages = {"type: parse\nfield: /p\ninto: /q\nformat: json",
                  "type: expression\nfields: {/no/such: x}",
                  "type: field_masker\nmasks: [{fields: [/q/card]}]"}});
  EXPECT_THAT(errors("record"), ElementsAre(R"({"p":"[hidden]"})", Not(HasSubstr("4222"))));
  EXPECT_THAT(errors("message"), ::testing::Each(Not(HasSubstr("4111"))));
}

TEST_F(ParseTest, WhatAMaskedTextIsMadeFromIsHiddenInErrors) {
  put("a", R"({"m":["4111"]})");
  run({.stages = {"type: serialize\nfield: /m\ninto: /t\nformat: csv",
                  "type: field_masker\nmasks: [{fields: [/t]}]"}});
  EXPECT_EQ(errors("record"), Strings{R"({"m":["[hidden]"]})"});
}

}  // namespace
}  // namespace headrace::test
