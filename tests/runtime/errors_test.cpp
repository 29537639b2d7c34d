// Guards, `on_error`, and what an error record holds.
#include <fmt/format.h>

#include "tests/support/pipeline_test.h"

namespace headrace::test {
namespace {

class ErrorsTest : public PipelineTest {
 protected:
  ErrorsTest() { put("a", "{\"n\":1}\n{}\n{\"n\":null}\n{\"n\":-1}\n"); }
  static Chain guarded(const std::string& settings) { return {.sink = "path: out\n" + settings}; }
};

TEST_F(ErrorsTest, AnErrorRecordSaysWhatWhereAndWhy) {
  run(guarded("required_fields: [/n]"));
  EXPECT_EQ(output("n"), (Strings{"1", "null", "-1"}));
  auto error = published_json(folder / "errors").at(0);
  EXPECT_THAT(error["time"].get<std::string>(), ::testing::MatchesRegex("2[-0-9]+T[0-9:.]+Z"));
  error.erase("time");
  EXPECT_EQ(
      error.dump(),
      R"({"record":{},"stage":"sink","code":"REQUIRED_FIELD","message":"the field /n is missing",)"
      R"("source":")" +
          (folder / "in/a:2").native() + R"(","position":{"line":2,"offset":8},"version":1})");
}

TEST_F(ErrorsTest, ErrorsOfAllStagesAreInSourceOrder) {
  append_text(folder / "in/a", "\xFF\n{}\n");
  run({.stages = {"type: filter\ncondition: 'true'\nrequired_fields: /n"},
       .sink = "path: out\npreconditions: ['${record.n != -1}']"});
  EXPECT_EQ(errors("stage"), (Strings{"s1", "sink", "source", "s1"}));
  EXPECT_EQ(errors("message")[1], "the precondition ${record.n != -1} is false");
  EXPECT_EQ(errors("record")[2], "\uFFFD");
}

TEST_F(ErrorsTest, DiscardedRecordsCountAsDropped) {
  EXPECT_EQ(run(guarded("required_fields: [/n]\non_error: discard")).counts(),
            "4 read, 3 written, 0 errors, 1 dropped");
  EXPECT_THAT(errors("code"), IsEmpty());
}

TEST_F(ErrorsTest, StopFailsTheRunAndTheNextOneResumes) {
  const Ran ran = run(guarded("required_fields: [/n]\non_error: stop"),
                      {.threads = 4, .chunk_bytes = 8, .checkpoint_each_chunk = true});
  EXPECT_THAT(ran.reason(), HasSubstr("in/a:2: the field /n is missing"));
  EXPECT_EQ(ran.counts(), "1 read, 1 written, 0 errors, 0 dropped");
  EXPECT_EQ(output().size(), 1);
  run({});
  EXPECT_EQ(output(), lines_of(read_text(folder / "in/a")));
}

TEST_F(ErrorsTest, MoreThanMaxErrorsMakesARunIncomplete) {
  Chain chain = guarded("required_fields: [/n]");
  for (const auto& [limit, outcome] : {std::pair("1", "finished"),
                                       {"0", "incomplete"},
                                       {"25%", "finished"},
                                       {"24%", "incomplete"}}) {
    chain.rest = fmt::format("max_errors: {}", limit);
    EXPECT_EQ(run(chain, {.fresh = true}).outcome(), outcome) << limit;
  }
}

TEST_F(ErrorsTest, ErrorsAreKeptWithTheStateUnlessDiscarded) {
  Chain chain = guarded("required_fields: [/n]");
  chain.rest = "errors: discard";
  EXPECT_EQ(run(chain).summary["errors"], 1);
  EXPECT_FALSE(fs::exists(folder / ".headrace/pipeline/errors"));
  EXPECT_FALSE(fs::exists(folder / ".headrace/pipeline/originals"));
  chain.rest = "";
  run(chain, {.fresh = true});
  EXPECT_EQ(published_field(folder / ".headrace/pipeline/errors", "record"), Strings{"{}"});
}

TEST_F(ErrorsTest, ErrorAndStateFilesAreOwnerOnly) {
  run(guarded("required_fields: [/n]"));
  const auto others = fs::perms::group_all | fs::perms::others_all;
  for (const fs::path& root : {folder / "errors", folder / ".headrace/pipeline"}) {
    EXPECT_EQ(fs::status(root).permissions() & others, fs::perms::none) << root;
    for (const fs::path& path : fs::recursive_directory_iterator(root)) {
      EXPECT_EQ(fs::status(path).permissions() & others, fs::perms::none) << path;
    }
  }
}

TEST_F(ErrorsTest, OriginalsExpire) {
  run(guarded("required_fields: [/n]"));
  const fs::path original = published_files(folder / ".headrace/pipeline/originals").at(0);
  for (const int days : {29, 31}) {
    fs::last_write_time(original, fs::file_time_type::clock::now() - std::chrono::days(days));
    run({});
    EXPECT_EQ(fs::exists(original), days < 30);
  }
}

TEST_F(ErrorsTest, NeighbouringOriginalsShareTheirHeader) {
  put("a", "x,y\n1,2\n3,\xFF\n5,6\n");
  Chain chain{.source = "format: csv", .sink = "path: out\nrequired_fields: [/z]"};
  run(chain);
  const auto groups = published_json(folder / ".headrace/pipeline/originals");
  ASSERT_EQ(groups.size(), 1);
  EXPECT_THAT(groups[0]["head"].get<std::string>(), HasSubstr("x,y\n"));
  EXPECT_EQ(groups[0]["pieces"][2]["input"], "5,6\n");

  chain.source = "format: {type: csv, charset: ISO-8859-1}";
  chain.sink = "path: out";
  save(chain.yaml());
  headrace({"replay", "pipeline.yaml"});
  EXPECT_EQ(output("y"), (Strings{"2", "ÿ", "6"}));
}

}  // namespace
}  // namespace headrace::test
