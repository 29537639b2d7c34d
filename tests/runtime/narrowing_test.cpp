// An origin that leaves out the fields that nobody reads changes no result and no error record.
#include <fmt/format.h>

#include <random>

#include "formats/csv/csv.h"
#include "formats/json/json_text.h"
#include "tests/support/pipeline_test.h"

namespace headrace::test {
namespace {

using NarrowingTest = PipelineTest;

std::string untidy_rows(std::mt19937& random) {
  const Strings fields{"1",           "22",   "x",  "",     "\"3\"", "\"a,b\"",
                       "\"q\"\"\n\"", "a\"b", "\\", "\xFF", "\"lost"};
  std::string text = "a, B ,c,d,b,e,f,g,h,i\n" + std::string("1,1,1,1,1,1,1,1,1,1\n");
  for (int row = 0; row < 300; ++row) {
    const std::size_t kinds = std::array<std::size_t, 3>{4, 9, 11}[row / 100];
    for (std::size_t left = random() % 20 == 0 ? 9 : 10; left > 0; --left)
      text += fields[random() % kinds] + (left > 1 ? "," : "\n");
  }
  return text;
}

TEST_F(NarrowingTest, CsvLeavesOutWhatNoNameCouldMean) {
  Batch batch;
  const auto decoder = make_csv_reader({})->load("a,B,c,d,e,f\n1,2,3,4,5,6\n", batch);
  const std::array names{FieldName("f"), FieldName("b"), FieldName("z")};
  EXPECT_TRUE(decoder->decode_only(names, batch, 0));
  EXPECT_EQ(to_json(batch.records.at(0).root), R"({"B":"2","f":"6"})");
}

TEST_F(NarrowingTest, ResultsAndErrorsStayTheSame) {
  std::mt19937 random(1);
  put("in.csv", untidy_rows(random));
  const std::string sum = "type: aggregate\ngroup_by: [/b]\nfields: {/s: {function: sum, of: /i}}";
  for (const Strings& stages :
       {Strings{sum},
        {"type: filter\ncondition: ${record.c * 2 > 2}", sum},
        {"type: filter\ncondition: \"${record:exists('/d') && record:value(record.a == '1' ? '/e' "
         ": "
         "'/f') != ''}\"",
         sum},
        {sum + "\nrequired_fields: [/g]\npreconditions: [\"${record.h != 'x'}\"]"},
        {"type: keep_fields\nfields: [/c, /b]", "type: type_converter\nfields: {/c: integer}"},
        {"type: keep_fields\nfields: [/z]"},
        {"type: distinct\nfields: [/a]"}}) {
    const auto outcome = [&](const std::string& rules) {
      Chain chain{.source = "format: csv", .stages = stages};
      chain.rest += rules;
      run(chain, {.chunk_bytes = 1000, .fresh = true});
      return std::tuple(output(), errors("record"), errors("message"));
    };
    // A rule on the origin's link needs whole records.
    const auto whole = outcome("\nrules: {r: {link: source, condition: '${record.a == 7}'}}");
    EXPECT_EQ(outcome(""), whole) << stages[0];
  }
}

}  // namespace
}  // namespace headrace::test
