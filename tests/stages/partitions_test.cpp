// Hive-style tables: `partition_by` writes them, and `directory` reads them.
#include <fmt/format.h>

#include "tests/support/pipeline_test.h"
#include "tests/support/wait_until.h"

namespace headrace::test {
namespace {

using ::testing::ElementsAre;
using ::testing::Pair;

class PartitionsTest : public PipelineTest {
 protected:
  // The text in each folder.
  std::map<std::string, std::string> table() const {
    std::map<std::string, std::string> texts;
    for (const fs::path& file : published_files(folder / "out"))
      texts[file.parent_path().lexically_relative(folder / "out")] += read_text(file);
    return texts;
  }
  static Chain reading(const std::string& more = "") {
    return {.source = "format: csv\nrecursive: true\n" + more};
  }
};

TEST_F(PartitionsTest, KeysBecomeFoldersAndLeaveTheFiles) {
  put("a", "id,b,x,a\n1,p,i,q\n2,p,j,r\n3,p,k,q\n");
  for (const std::size_t chunk : {1, 1000}) {
    run({.source = "format: csv", .sink = "path: out\nformat: csv\npartition_by: [/a, /b]"},
        {.chunk_bytes = chunk, .fresh = true});
    EXPECT_THAT(table(),
                ElementsAre(Pair("a=q/b=p", "id,x\n1,i\n3,k\n"), Pair("a=r/b=p", "id,x\n2,j\n")));
  }
}

TEST_F(PartitionsTest, ValuesAreSpelledAsHiveDoes) {
  put("a", R"({"n":1,"k":"/a b=%é"} {"n":2,"k":null} {"n":3,"k":""} {"n":4} {"n":5,"k":".."}
              {"n":6,"k":1.50} {"n":7,"k":"__HIVE_DEFAULT_PARTITION__"})");
  const Ran ran =
      run({.sink = "path: out\nformat: {type: csv, header: false}\npartition_by: [/k]"});
  EXPECT_THAT(table(), ElementsAre(Pair("k=%2Fa b%3D%25é", "1\n"),
                                   Pair("k=%5F_HIVE_DEFAULT_PARTITION__", "7\n"),
                                   Pair("k=.%2E", "5\n"), Pair("k=1.50", "6\n"),
                                   Pair("k=__HIVE_DEFAULT_PARTITION__", "2\n3\n4\n")));
  EXPECT_THAT(ran.log, HasSubstr("records without the field /k"));
}

TEST_F(PartitionsTest, WhatCannotNameAFolderIsAWholeErrorRecord) {
  put("a", fmt::format(R"([{{"n":1,"k":[1]}}, {{"n":2,"k":"{:/<90}"}}, 3, {{"k":"a"}}])", ""));
  run({.sink = "path: out\nformat: csv\npartition_by: [/k]"});
  EXPECT_THAT(errors("message"),
              ElementsAre(HasSubstr("/k is a list"), HasSubstr("longer than 255"),
                          HasSubstr("has no fields"), HasSubstr("leaves no column")));
  EXPECT_EQ(errors("record").back(), R"({"k":"a"})");
  EXPECT_THAT(table(), IsEmpty());
}

TEST_F(PartitionsTest, ManySmallWritesGiveOneFileInEachPartition) {
  std::string rows = "id,k\n";
  for (int id = 0; id < 3000; ++id) rows += fmt::format("{},{}\n", id, id % 30);
  put("a", rows);
  run({.source = "format: csv", .sink = "path: out\npartition_by: [/k]\nmax_open_files: 2"},
      {.threads = 2, .chunk_bytes = 500});
  EXPECT_EQ(published_files(folder / "out").size(), 30);
  Strings expected;
  for (int id = 7; id < 3000; id += 30) expected.push_back(std::to_string(id));
  EXPECT_EQ(published_field(folder / "out/k=7", "id"), expected);
}

TEST_F(PartitionsTest, AValueReadWithAnotherDelimiterIsQuotedOnlyIfItHoldsOurs) {
  std::string rows = "a b\n";
  std::string expected = "a,b\n";
  for (std::size_t length = 0; length < 40; ++length) {
    const std::string text(length, 'x');
    rows += fmt::format("{0} {0},\n", text);
    expected += fmt::format("{0},\"{0},\"\n", text);
  }
  put("a", rows);
  run({.source = "format: {type: csv, delimiter: ' '}", .sink = "path: out\nformat: csv"});
  EXPECT_EQ(published_text(folder / "out"), expected);
}

TEST_F(PartitionsTest, TheFolderThatAVaryingPathNamesForNullIsRead) {
  put("__HIVE_DEFAULT_PARTITION__/a.csv", "n\n1\n");
  put("_temporary/a.csv", "n\n2\n");
  run(reading());
  EXPECT_THAT(output("n"), ElementsAre("1"));
}

TEST_F(PartitionsTest, NoValueOrFieldHidesItsFolderFromTheNextPipeline) {
  put("a", R"({"n":1,"_k":"_a",".k":"_"} {"n":2,"_k":".a",".k":"."} {"n":3,"_k":null,".k":""}
              {"n":4,"_k":"__HIVE_DEFAULT_PARTITION__",".k":"a"})");
  const std::string value = "${record:value('/_k')}";
  for (const std::string& sink :
       {"path: table/" + value, fmt::format("path: table/{0}-x/{0}{0}", value),
        std::string("path: table\npartition_by: [/_k, /.k]")}) {
    run({.sink = sink}, {.fresh = true});
    const TempFolder next;
    fs::rename(folder / "table", next / "in");
    run_yaml(Chain{.source = "format: json\nrecursive: true"}.yaml(), next.path());
    EXPECT_THAT(published_field(next / "out", "n"),
                ::testing::UnorderedElementsAre("1", "2", "3", "4"))
        << sink;
  }
}

// The folders are named as DuckDB 2.0 names them.
TEST_F(PartitionsTest, FoldersBecomeFields) {
  int number = 0;
  for (const char* name : {"", "%5F_HIVE_DEFAULT_PARTITION__", "100%", "NULL",
                           "__HIVE_DEFAULT_PARTITION__", "a%20b%2Bc%2F%C3%A9%25"}) {
    put(fmt::format("plain/k%20y={}/data_0.csv", name), fmt::format("n\n{}\n", ++number));
  }
  run(reading());
  EXPECT_THAT(output(),
              ::testing::UnorderedElementsAre(
                  R"({"n":"1","k y":""})", R"({"n":"2","k y":"__HIVE_DEFAULT_PARTITION__"})",
                  R"({"n":"3","k y":"100%"})", R"({"n":"4","k y":"NULL"})",
                  R"({"n":"5","k y":null})", R"({"n":"6","k y":"a b+c/é%"})"));
}

TEST_F(PartitionsTest, TheFolderWinsOverAColumnThatDisagrees) {
  put("_k=1/a", R"({"_k":1} {"_k":2})");
  run({.source = "format: json\nrecursive: true"});
  EXPECT_EQ(output(), (Strings{R"({"_k":1})", R"({"_k":"1"})"}));
  run({.source = "format: json\nrecursive: true\npartition_fields: false"}, {.fresh = true});
  EXPECT_EQ(output(), (Strings{R"({"_k":1})", R"({"_k":2})"}));
}

TEST_F(PartitionsTest, AReplayedRecordHasItsFoldersFields) {
  put("k=a%2Fb/a", "n\n1\n");
  Chain chain = reading();
  chain.sink = "path: out\nrequired_fields: [/other]";
  run(chain);
  save(reading().yaml());
  EXPECT_EQ(headrace({"replay", "pipeline.yaml"}).code, 0);
  EXPECT_EQ(output(), Strings{R"({"n":"1","k":"a/b"})"});
}

TEST_F(PartitionsTest, TheFilterOpensOnlyMatchingFolders) {
  put("y=2023/m=1/a", "PK\x03\x04 would fail the run");
  put("y=2024/m=1/a", "n\n1\n");
  put("y=2024/m=1/deeper/a", "n\n2\n");
  put("y=2024/m=__HIVE_DEFAULT_PARTITION__/a", "n\n3\n");
  put("stray", "n\n4\n");
  const Ran ran = run(reading("partition_filter: ${record.y > 2023 && record.m == 1}"));
  EXPECT_EQ(ran.outcome(), "finished") << ran.reason();
  EXPECT_EQ(output("n"), (Strings{"1", "2"}));
  EXPECT_THAT(ran.log, HasSubstr("stray"));
}

TEST_F(PartitionsTest, TheFilterHoldsForFoldersThatComeLater) {
  put("k=a/m=1/a", "n\n1\n");
  Chain chain = reading("partition_filter: ${record.m == 1}");
  chain.sink = "path: out\nmax_records: 1";
  save(chain.yaml());
  const ChildProcess child =
      start({"run", "pipeline.yaml", "--follow", "--checkpoint-interval", "10"});
  ASSERT_TRUE(wait_until([&] { return output().size() == 1; })) << child.err();
  put("k=a/stray", "n\n2\n");
  put("k=b/m=2/a", "n\n3\n");
  put("k=c/m=1/a", "n\n4\n");
  EXPECT_TRUE(wait_until([&] { return output("n") == Strings{"1", "4"}; })) << child.err();
}

TEST_F(PartitionsTest, AFilterOnAnotherFieldIsRefused) {
  put("y=2024/a", "n\n1\n");
  EXPECT_THAT(run(reading("partition_filter: ${record.n == 1}")).reason(),
              HasSubstr("names /n, which is not a partition field"));
}

TEST_F(PartitionsTest, SettingsAreChecked) {
  const auto problems = [](const Chain& chain) { return problems_in(chain.yaml()); };
  EXPECT_THAT(problems({.sink = "path: out\npartition_by: [/a/b, /c, /C]"}),
              ElementsAre(HasSubstr("top level"), HasSubstr("twice")));
  EXPECT_THAT(problems({.source = "format: csv\npartition_filter: ${record.a == 1}"}),
              ElementsAre(HasSubstr("recursive: true")));
  EXPECT_THAT(problems(reading("partition_filter: ${record:attribute('file') == 'a'}")),
              ElementsAre(HasSubstr("fields of folders")));
}

}  // namespace
}  // namespace headrace::test
