#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <random>

#include "runtime/pipeline/reference.h"
#include "tests/support/pipeline_test.h"
#include "tests/support/wait_until.h"

namespace headrace::test {
namespace {

using ::testing::ElementsAre;
using DeduplicateTest = PipelineTest;

TEST_F(DeduplicateTest, TheWindowIsTheSameAcrossRestartsThreadsAndChunks) {
  constexpr std::size_t kWindow = 1500;
  std::mt19937 random(4);
  std::deque<std::string> window;
  Strings expected;
  for (std::size_t round = 0; round < 6; ++round) {
    std::string text;
    for (std::size_t row = random() % 3000; row > 0; --row) {
      const std::string key = std::to_string(random() % 4000);
      text += fmt::format("{{\"k\":{},\"row\":{}}}\n", key, row);
      if (std::ranges::contains(window, key)) continue;
      expected.push_back(window.emplace_back(key));
      if (window.size() > kWindow) window.pop_front();
    }
    put(std::to_string(round), text);
    run({.stages = {fmt::format("type: deduplicate\nfields: [/k]\nwindow_records: {}", kWindow)}},
        {.threads = 1 + round % 2,
         .chunk_bytes = 9000 * round,
         .checkpoint_each_chunk = round % 3 == 0});
  }
  EXPECT_EQ(output("k"), expected);
}

TEST_F(DeduplicateTest, KeysDifferByTypeAndByWhereTheyAreCut) {
  put("a",
      R"({"a":"x","b":"yz"} {"a":"xy","b":"z"} {"a":1,"b":null} {"a":"1","b":null} {"a":1,"b":""}
              {"b":null,"a":1} {"a":1})"
      "\n");
  EXPECT_EQ(run({.stages = {"type: deduplicate\nfields: [/a, /b]"}}).counts(),
            "7 read, 5 written, 1 errors, 1 dropped");
}

TEST_F(DeduplicateTest, AKeyIsForgottenAfterItsTime) {
  const Chain chain{.stages = {"type: deduplicate\nwindow: 1s"}};
  put("a", "1\n1\n");
  run(chain);
  EXPECT_EQ(output().size(), 1);
  EXPECT_TRUE(wait_until([&] {
    append_text(folder / "in/a", "1\n");
    return run(chain).summary.at("written") == 1;
  }));
}

TEST_F(DeduplicateTest, DuplicatesCanBeRouted) {
  EXPECT_THAT(dump(catalogue_json()),
              HasSubstr(R"("value":"route","outputs":["unique","duplicate"])"));
  put("a", "1\n2\n1\n");
  run_yaml(R"(
version: 1
stages:
  in: {type: directory, path: in, format: json}
  once: {type: deduplicate, inputs: [in], duplicates: route}
  first: {type: trash, inputs: [once.unique]}
  again: {type: local_fs, inputs: [once.duplicate], path: out}
)",
           folder.path());
  EXPECT_THAT(output(), ElementsAre("1"));
}

TEST_F(DeduplicateTest, AReplayedRecordIsNoDuplicateOfItself) {
  put("a", R"({"k":1,"n":1} {"k":1,"n":2,"early":true})"
           "\n");
  const std::string stage = "type: deduplicate\nfields: [/k]";
  run({.stages = {stage + "\npreconditions: ['${empty record.early}']"},
       .sink = "path: out\nrequired_fields: [/absent]"});
  ASSERT_EQ(errors("code").size(), 2);
  save(Chain{.stages = {stage}}.yaml());
  headrace({"replay", "pipeline.yaml"});
  EXPECT_THAT(output("n"), ElementsAre("1"));
}

}  // namespace
}  // namespace headrace::test
