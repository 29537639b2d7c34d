#include <fmt/format.h>

#include <csignal>
#include <random>

#include "tests/support/pipeline_test.h"
#include "tests/support/wait_until.h"

namespace headrace::test {
namespace {

using ::testing::ElementsAre;

class SummariesTest : public PipelineTest {
 protected:
  // Of JSON values, each in the field `v` of a record.
  std::string result_of(const std::string& function, const Strings& values) {
    std::string input;
    for (const std::string& value : values) input += fmt::format("{{\"v\":{}}}\n", value);
    put("in.json", input);
    run({.stages = {fmt::format("type: aggregate\nfields: {{/r: {{function: {}, of: /v}}}}",
                                function)}},
        {.fresh = true});
    const std::string line = output().at(0);
    return line.substr(5, line.size() - 6);
  }
};

TEST_F(SummariesTest, SumsAreExact) {
  EXPECT_EQ(result_of("sum", {R"("0.10")", R"("0.2")", R"("")", "null"}), "0.30");
  EXPECT_EQ(result_of("sum", {"0.1", "0.2"}), "0.3");
  EXPECT_EQ(result_of("sum", {R"(" 007 ")", R"("-1e2")", "3"}), "-90");
  EXPECT_EQ(result_of("sum", {R"("-0.001")", R"("0")"}), "-0.001");
  EXPECT_EQ(result_of("sum", {"9223372036854775807", "1"}), "9223372036854775808");
  EXPECT_EQ(result_of("sum", {R"("1e40")", R"("0.5")", R"("-1e40")"}), "0.5");
  EXPECT_EQ(result_of("sum", {"null"}), "null");
  EXPECT_EQ(result_of("mean", {R"("1")", "2", "null"}), "1.5");
  EXPECT_EQ(result_of("mean", {"1e308", "1e308"}), result_of("sum", {"1e308"}));
}

TEST_F(SummariesTest, FunctionsPassOverBlanks) {
  const Strings values{"null", R"("9")", R"("10")", R"("9")", R"("-2.50")", R"("")"};
  EXPECT_EQ(result_of("count", values), "4");
  EXPECT_EQ(result_of("count_distinct", values), "3");
  EXPECT_EQ(result_of("min", values), "-2.50");
  EXPECT_EQ(result_of("max", values), "10");
  EXPECT_EQ(result_of("first", values), R"("9")");
  EXPECT_EQ(result_of("last", values), R"("-2.50")");
  EXPECT_EQ(result_of("count_distinct", {"1", "1.0", R"("1")", R"("01")"}), "3");
}

TEST_F(SummariesTest, ARejectedRecordCountsNowhere) {
  put("in.csv", "k,v\na,1\na,1e1001\nb,\"1,5\"\n");
  const Ran ran = run({"format: csv",
                       {"type: aggregate\ngroup_by: [/K]\n"
                        "fields: {/n: count, /s: {function: sum, of: /v}}"}});
  EXPECT_THAT(output(), ElementsAre(R"({"K":"a","n":1,"s":1})"));
  EXPECT_THAT(errors("message"), ElementsAre(HasSubstr("1000 digits"), HasSubstr(": '1,5'")));
  EXPECT_EQ(ran.counts(), "3 read, 1 written, 2 errors, 0 dropped");
}

TEST_F(SummariesTest, AColumnThatTheHeaderLacksIsAnError) {
  put("in.csv", "k,v\na,1\n");
  run({"format: csv", {"type: sort\nby: [{field: /w}]"}});
  EXPECT_THAT(errors("message"), ElementsAre("the field /w is missing"));
}

TEST_F(SummariesTest, ACountOfNothingIsZeroOnlyIfThereWasInput) {
  const Chain count{"format: csv", {"type: aggregate\nfields: {/n: count}"}};
  put("1.csv", "k,v\n");
  run(count);
  run(count);
  EXPECT_THAT(output("n"), ElementsAre("0"));
  put("2.csv", "k,v\na,1\nb,2\n");
  const Ran ran = run(count);
  EXPECT_THAT(output("n"), ElementsAre("0", "2"));
  EXPECT_EQ(ran.counts(), "2 read, 1 written, 0 errors, 1 dropped");
  EXPECT_THAT(ran.summary["notes"].dump(), HasSubstr("not the 1 file"));
}

TEST_F(SummariesTest, SortOrdersEveryTypeAndKeepsRecordsWhole) {
  const Strings ascending{"false",
                          "-1e30",
                          R"("-2.5")",
                          "-2.45",
                          "0",
                          R"("1e-3")",
                          "9",
                          R"("10")",
                          "12345678901234567890",
                          "12345678901234567891",
                          R"("B")",
                          R"("a")",
                          R"("a\u0000")",
                          R"("é")",
                          "[1]",
                          R"([1,{"x":null}])"};
  Strings lines;
  for (const std::string& value : ascending) lines.push_back(fmt::format("{{\"v\":{}}}", value));
  Strings shuffled = lines;
  std::ranges::shuffle(shuffled, std::mt19937(1));
  put("in.json", fmt::format("{{}}\n{}\n", fmt::join(shuffled, "\n")));
  for (const bool descending : {false, true}) {
    run({.stages = {fmt::format("type: sort\nby: [{{field: /v, descending: {}}}]", descending)}},
        {.fresh = true});
    Strings expected = lines;
    if (descending) std::ranges::reverse(expected);
    expected.emplace_back("{}");
    EXPECT_EQ(output(), expected);
  }
}

TEST_F(SummariesTest, SortKeepsAttributes) {
  put("a.csv", "v,w\n2,x\n");
  put("b.csv", "v,w\n1,y\n");
  run({"format: csv",
       {"type: sort\nby: [{field: /v}]",
        "type: expression\nfields:\n  /f: "
        "${record:attribute('filename')}:${record:attribute('offset')}"}});
  EXPECT_THAT(output("f"), ElementsAre("b.csv:4", "a.csv:4"));
}

TEST_F(SummariesTest, DistinctListsCombinationsOrWholeRecords) {
  put("in.csv", "a,b,c\n10,x,1\n9,x,2\n10,x,3\n9,x,2\n");
  run({"format: csv", {"type: distinct\nfields: [/b, /a]"}});
  EXPECT_THAT(output(), ElementsAre(R"({"b":"x","a":"9"})", R"({"b":"x","a":"10"})"));
  run({"format: csv", {"type: distinct"}}, {.fresh = true});
  EXPECT_THAT(output("c"), ElementsAre("2", "1", "3"));
}

TEST_F(SummariesTest, HeadCountsAnewInEachRun) {
  const Chain head{"format: csv", {"type: head\nrecords: 2"}};
  put("1.csv", "v,w\n1,a\n2,a\n3,a\n");
  EXPECT_EQ(run(head, {.chunk_bytes = 4}).counts(), "3 read, 2 written, 0 errors, 1 dropped");
  put("2.csv", "v,w\n4,a\n");
  run(head);
  EXPECT_THAT(output("v"), ElementsAre("1", "2", "4"));
}

TEST_F(SummariesTest, ReplayPutsARecordBackAfterTheStageThatHeldIt) {
  put("in.csv", "k,v\na,1\nb,2\na,3\n");
  const auto chain = [](const char* refused) {
    return Chain{"format: csv",
                 {"type: aggregate\ngroup_by: [/k]\nfields: {/n: count}",
                  fmt::format("type: filter\ncondition: ${{true}}\npreconditions:\n"
                              "  - ${{record.k != '{}'}}",
                              refused)}};
  };
  run(chain("a"));
  EXPECT_THAT(errors("source"), ElementsAre("s1:1"));
  save(chain("none").yaml());
  EXPECT_EQ(headrace({"replay", "pipeline.yaml"}).code, 0);
  EXPECT_THAT(output(), ElementsAre(R"({"k":"b","n":1})", R"({"k":"a","n":2})"));
}

TEST_F(SummariesTest, AMaskedFieldStaysHiddenInErrorsAfterASort) {
  put("in.csv", "card,note\n4000123412341234,paid with 4000123412341234\n");
  run({"format: csv",
       {"type: sort\nby: [{field: /note}]",
        "type: filter\ncondition: ${true}\nrequired_fields: [/x]",
        "type: field_masker\nmasks: [{fields: [/card]}]"}});
  EXPECT_THAT(errors("record"), ElementsAre(Not(HasSubstr("1234"))));
}

TEST_F(SummariesTest, HeldRecordsWhoseInputIsGoneAreNotForgotten) {
  const std::string count = "type: aggregate\nwindow: {size: 3000d}\nfields: {/n: count}";
  const Chain deleting{"format: csv\nafter_read: delete\nquiet_period: 0s", {count}};
  save(deleting.yaml());
  put("in.csv", "k,v\na,1\nb,2\n");
  ChildProcess child = start({"run", "pipeline.yaml", "--follow", "--checkpoint-interval", "10"});
  ASSERT_TRUE(wait_until([&] { return fs::is_empty(folder / "in"); })) << child.err();
  child.signal(SIGKILL);
  child.wait();

  EXPECT_THAT(headrace({"reset", "pipeline.yaml"}).err, HasSubstr("cannot be read again"));
  EXPECT_THAT(run({"format: csv", {count}}, {.fresh = true}).reason(),
              HasSubstr("cannot be read again"));
  run(deleting);
  EXPECT_THAT(output("n"), ElementsAre("2"));
  EXPECT_EQ(headrace({"reset", "pipeline.yaml"}).code, 0);
}

TEST(Summaries, FaultySettingsAreNamed) {
  const auto problems = [](const std::string& stage, const std::string& rest = "") {
    return problems_in(Chain{.stages = {stage}, .rest = rest}.yaml());
  };
  EXPECT_THAT(problems("type: aggregate\nfields: {/s: sum}"), ElementsAre(HasSubstr("needs `of`")));
  EXPECT_THAT(problems("type: aggregate\ngroup_by: [/a/n]\nfields: {/n: count}"),
              ElementsAre(HasSubstr("named 'n'")));
  EXPECT_THAT(problems("type: distinct\nwindow: {size: 1s, late: drop}"),
              ElementsAre(HasSubstr("needs `time`")));
  EXPECT_THAT(problems("type: distinct", "mode: follow"), ElementsAre(HasSubstr("`window`")));
}

struct Row {
  int key;
  int cents;
};

std::string csv_of(const std::vector<Row>& rows) {
  std::string text = "id,key,amount\n";
  for (const Row& row : rows) {
    text += fmt::format("{},{},{}.{:02}\n", &row - rows.data(), row.key, row.cents / 100,
                        row.cents % 100);
  }
  return text;
}

// The smallest memory makes dozens of spill files, and so merges of merges too.
TEST(Summaries, ResultsDoNotDependOnMemoryThreadsOrChunks) {
  std::mt19937 random(1);
  for (const int keys : {1, 40, 5000}) {
    std::vector<Row> rows(20'000);
    for (Row& row : rows)
      row = {static_cast<int>(random() % keys) - 7, static_cast<int>(random() % 900)};
    std::map<int, std::vector<Row*>> groups;
    for (Row& row : rows) groups[row.key].push_back(&row);
    Strings sorted;
    Strings summed;
    for (const auto& [key, members] : groups) {
      std::set<int> amounts;
      int cents = 0;
      for (const Row* row : members) {
        sorted.push_back(std::to_string(row - rows.data()));
        amounts.insert(row->cents);
        cents += row->cents;
      }
      summed.push_back(fmt::format(R"({{"key":"{}","n":{},"d":{},"s":{}.{:02},"f":"{}","l":"{}"}})",
                                   key, members.size(), amounts.size(), cents / 100, cents % 100,
                                   members.front() - rows.data(), members.back() - rows.data()));
    }
    const TempFolder folder;
    write_text(folder / "in/rows.csv", csv_of(rows));
    for (const auto& [memory, with] :
         {std::pair("128 MB", RunWith{.fresh = true}),
          {"64 KB", RunWith{.threads = 3, .chunk_bytes = 5000, .fresh = true}},
          {"1 MB",
           {.threads = 2, .chunk_bytes = 60'000, .checkpoint_each_chunk = true, .fresh = true}}}) {
      SCOPED_TRACE(fmt::format("{} keys in {}", keys, memory));
      const auto run = [&, memory = memory, with = with](const std::string& stage) {
        run_yaml(Chain{"format: csv", {stage + "\nmemory: " + memory}}.yaml(), folder.path(), with);
        EXPECT_THAT(published_files(folder / ".headrace/pipeline/held"), IsEmpty());
      };
      run("type: sort\nby: [{field: /key}]");
      EXPECT_TRUE(published_field(folder / "out", "id") == sorted);
      run(R"(type: aggregate
group_by: [/key]
fields:
  /n: count
  /d: {function: count_distinct, of: /amount}
  /s: {function: sum, of: /amount}
  /f: {function: first, of: /id}
  /l: {function: last, of: /id})");
      EXPECT_TRUE(lines_of(published_text(folder / "out")) == summed);
    }
  }
}

TEST_F(SummariesTest, TextNeverWinsOverANumber) {
  const Strings values{R"("N/A")", R"("9")", R"("none")", R"("10")"};
  EXPECT_EQ(result_of("max", values), "10");
  EXPECT_THAT(errors("message"), ElementsAre(HasSubstr("/v has held numbers, and 'none' is none")));
  EXPECT_EQ(result_of("min", values), "9");
  EXPECT_EQ(result_of("max, as_text: true", values), R"("none")");
  EXPECT_EQ(result_of("min, as_text: true", values), R"("10")");
  EXPECT_EQ(result_of("max", {R"("Bern")", R"("Zug")", R"("Aarau")"}), R"("Zug")");
}

TEST_F(SummariesTest, ALocalSpellingIsNotPutInOrderAsText) {
  const Strings local{"9,5",    "1,200.00", "$12.50",     "1'000",
                      "12,5 €", "7%",       "31/01/2024", "1.2.2024 10:00"};
  const Strings plain{"+41 44 123 456", "10.0.0.1", "1,2,3", "2024-01-31 10:00:00", "a,5"};
  std::string input;
  for (const Strings& values : {local, plain}) {
    for (const std::string& value : values) input += fmt::format("{{\"v\":\"{}\"}}\n", value);
  }
  put("in.json", input);
  for (const char* stage :
       {"type: sort\nby: [{field: /v, descending: true}]",
        "type: aggregate\ngroup_by: [/v]\nfields: {/m: {function: max, of: /v}}"}) {
    run({.stages = {stage}}, {.fresh = true});
    EXPECT_THAT(output("v"), ::testing::UnorderedElementsAreArray(plain));
    EXPECT_THAT(errors("message"), ::testing::Each(HasSubstr("would compare as text")));
  }
  run({.stages = {"type: sort\nby: [{field: /v, as_text: true}]"}}, {.fresh = true});
  EXPECT_EQ(output().size(), local.size() + plain.size());
}

TEST_F(SummariesTest, TheOrderOfFieldsMakesNoRecordDistinct) {
  put("in.json",
      R"({"z":2,"a":{"x":1,"y":2}} {"z":1,"a":9} {"a":{"y":2.0,"x":1},"z":2} {"a":9,"z":1})");
  for (const bool in_parts : {false, true}) {
    run({.stages = {"type: distinct"}},
        {.chunk_bytes = 16, .checkpoint_each_chunk = in_parts, .fresh = true});
    EXPECT_THAT(output(), ElementsAre(R"({"z":1,"a":9})", R"({"z":2,"a":{"x":1,"y":2}})"));
  }
}

TEST_F(SummariesTest, WarnsOfAFieldThatNoRecordHad) {
  put("in.json", R"({"K":1} {"K":2,"v":1})");
  const std::string log = run({.stages = {"type: sort\nby: [{field: /k}, {field: /v}]"}}).log;
  EXPECT_THAT(log, HasSubstr("no record had the field /k"));
  EXPECT_THAT(log, Not(HasSubstr("/v")));
}

TEST_F(SummariesTest, ShortKeysAreCountedAsAMapCountsThem) {
  const Strings keys{
      R"("")", R"("a")", R"("a\u0000")", R"("1234567")",      R"("12345678")",     R"("97")",
      "97",    "0",      "-1",           "72057594037927936", "72057594037928033", "null"};
  std::mt19937 random(1);
  std::map<std::string, int> counts;
  std::string input;
  for (int record = 0; record < 20'000; ++record) {
    const std::string& first = keys[random() % keys.size()];
    const std::string fields = fmt::format(R"({{"a":{},"b":{})", first, random() % 300);
    ++counts[fields];
    input += fields + "}\n";
  }
  put("in.json", input);
  run({.stages = {"type: aggregate\ngroup_by: [/a, /b]\nfields: {/n: count}\nmemory: 500 KB"}});
  std::set<std::string> expected;
  for (const auto& [fields, count] : counts)
    expected.insert(fmt::format(R"({},"n":{}}})", fields, count));
  EXPECT_EQ(std::ranges::to<std::multiset<std::string>>(output()),
            std::ranges::to<std::multiset<std::string>>(expected));
}

}  // namespace
}  // namespace headrace::test
