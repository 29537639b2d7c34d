#include <fmt/format.h>

#include "tests/support/pipeline_test.h"

namespace headrace::test {
namespace {

class FieldMaskerTest : public PipelineTest {
 protected:
  // What becomes of each JSON value, as the field `v`.
  Strings masked(const std::string& style, const Strings& values) {
    put("a", fmt::format("{{\"v\":{}}}\n", fmt::join(values, "}\n{\"v\":")));
    run({.stages = {"type: field_masker\nmasks:\n- fields: [/v]\n" + indented(style, 2)}},
        {.fresh = true});
    return output("v");
  }
};

TEST_F(FieldMaskerTest, FixedAndVariableLength) {
  EXPECT_EQ(masked("style: fixed_length", {R"("a")", "12"}), (Strings{"xxxxxxxxxx", "xxxxxxxxxx"}));
  EXPECT_EQ(masked("", {R"("aé😀")", "1.50", "true", R"("")", "null"}),
            (Strings{"xxx", "xxxx", "xxxx", "", "null"}));
}

TEST_F(FieldMaskerTest, HidesEveryLeafOfAContainer) {
  EXPECT_EQ(masked("", {R"({"a":[1,"bc"],"d":null})"}), Strings{R"({"a":["x","xx"],"d":null})"});
}

TEST_F(FieldMaskerTest, ACustomMaskGoesByPosition) {
  EXPECT_EQ(masked("style: custom\nmask: '##•x#'", {R"("é2345")", R"("1234567")", "123", "12"}),
            (Strings{"é2•x5", "12•x5", "12•", "xx"}));
}

TEST_F(FieldMaskerTest, ARegexShowsItsGroups) {
  EXPECT_EQ(masked("style: regex\nregex: (.).*(@.*)\nshow_groups: [1, 2]", {R"("émü€@bé.ch")"}),
            Strings{"éxxx@bé.ch"});
}

TEST_F(FieldMaskerTest, AllIsHiddenWhereARegexFailsOrWouldShowAll) {
  EXPECT_EQ(masked("style: regex\nregex: (.*)([0-9]{4})\nshow_groups: [2]",
                   {"12345678", "1234", R"("12345678 ")", R"("12\n345678")"}),
            (Strings{"xxxx5678", "xxxx", "xxxxxxxxx", "xxxxxxxxx"}));
}

TEST_F(FieldMaskerTest, CoversEverySpellingAndRepeatOfAColumn) {
  put("a", " Card ,card,card,other\n11,22,33,44\n");
  run({.source = "format: csv",
       .stages = {"type: field_masker\nmasks: [{fields: [/card]}]"},
       .sink = "path: out\nformat: {type: csv, header: false}"});
  EXPECT_EQ(output(), Strings{"xx,xx,xx,44"});
}

TEST_F(FieldMaskerTest, WarnsOfAFieldThatNoRecordHad) {
  put("a", R"({"card":1})");
  EXPECT_THAT(run({.stages = {"type: field_masker\nmasks: [{fields: [/crad]}]"}}).log,
              HasSubstr("no record had the field /crad"));
}

TEST_F(FieldMaskerTest, ARowWhoseHeaderLacksTheFieldIsRejected) {
  put("a", "name,card\nAl,4111\n");
  put("b", "name,card_no\nBo,4222\n");
  Chain chain{.source = "format: csv",
              .stages = {"type: field_masker\nmasks: [{fields: [/card]}]"}};
  run(chain);
  EXPECT_EQ(output(), Strings{R"({"name":"Al","card":"xxxx"})"});
  EXPECT_EQ(errors("code"), Strings{"MASK_FIELD"});
  EXPECT_THAT(published_text(folder / "errors"), Not(HasSubstr("Bo")));
  chain.stages[0] += "\nallow_missing_columns: true";
  EXPECT_EQ(run(chain, {.fresh = true}).summary["written"], 2);
}

}  // namespace
}  // namespace headrace::test
