#include <fmt/format.h>

#include "tests/support/pipeline_test.h"
#include "tests/support/wait_until.h"

namespace headrace::test {
namespace {

using ::testing::ElementsAre;

class LocalFsTest : public PipelineTest {
 protected:
  Strings files() const { return published_texts(folder / "out"); }
  Strings folders() const {
    Strings names;
    for (const fs::path& file : published_files(folder / "out")) {
      names.push_back(file.parent_path().lexically_relative(folder / "out"));
    }
    return names;
  }
};

TEST_F(LocalFsTest, RollsByCountWithAHeaderInEachFile) {
  put("a", R"([{"n":1},{"n":2},{"n":3},{"n":4},{"n":5}])");
  run({.sink = "path: out\nformat: csv\nmax_records: 2\nprefix: part_"});
  EXPECT_EQ(files(), (Strings{"n\n1\n2\n", "n\n3\n4\n", "n\n5\n"}));
  EXPECT_THAT(published_files(folder / "out")[0].filename().native(),
              ::testing::MatchesRegex(R"(part_.*1\.csv)"));
}

TEST_F(LocalFsTest, RollsBySizeAtTheSameRecordsForAnyChunkSize) {
  put("a", "[100,101,102,103,104,105,106]");
  for (const std::size_t chunk : {1, 9, 1000}) {
    run({.sink = "path: out\nmax_bytes: 10"}, {.chunk_bytes = chunk, .fresh = true});
    EXPECT_EQ(files(), (Strings{"100\n101\n102\n", "103\n104\n105\n", "106\n"}));
  }
}

TEST_F(LocalFsTest, RollsByTimeWhileFollowing) {
  put("a", "1\n");
  for (const std::string limit : {"max_age: 20ms\nmax_idle: 0", "max_age: 0\nmax_idle: 20ms"}) {
    fs::remove_all(folder / "out");
    save(Chain{.sink = "path: out\n" + limit}.yaml());
    const ChildProcess child =
        start({"run", "pipeline.yaml", "--follow", "--fresh", "--checkpoint-interval", "10"});
    EXPECT_TRUE(wait_until([&] { return files() == Strings{"1\n"}; })) << limit << child.err();
  }
}

TEST_F(LocalFsTest, CsvIsWrittenByNameAndANewFieldStartsAFile) {
  put("a", R"([{"a":1,"b":2},{"b":3,"a":4},{"b":5},{"c":6,"a":7},{"a":8,"b":9}])");
  for (const std::size_t chunk : {1, 30, 1000}) {
    run({.sink = "path: out\nformat: csv"}, {.threads = 3, .chunk_bytes = chunk, .fresh = true});
    EXPECT_EQ(files(), (Strings{"a,b\n1,2\n4,3\n,5\n", "a,b,c\n7,,6\n8,9,\n"}));
  }
}

TEST_F(LocalFsTest, WhatIsNoRowIsAnError) {
  put("a", R"([1,{},{"a":1}])");
  run({.sink = "path: out\nformat: csv"});
  EXPECT_EQ(files(), Strings{"a\n1\n"});
  EXPECT_EQ(errors("code"), (Strings{"OUTPUT_FORMAT", "OUTPUT_FORMAT"}));
}

TEST_F(LocalFsTest, RecordValuesInAPathAreEscaped) {
  put("a",
      R"([{"k":".."},{"k":"a/b=c%"},{"k":""},{"k":"é\n"},{"k":")" + std::string(300, 'x') + "\"}]");
  run({.sink = "path: out/${record.k}"});
  EXPECT_EQ(folders(), (Strings{"%2E.", "__HIVE_DEFAULT_PARTITION__", "a%2Fb%3Dc%25", "é%0A"}));
  EXPECT_EQ(errors("code"), Strings{"OUTPUT_PATH"});
}

TEST_F(LocalFsTest, APathCanHoldTheTimeOfWriting) {
  put("a", "1\n");
  run({.sink = "path: out/day=${YYYY()}-${MM()}-${DD()}"});
  EXPECT_THAT(folders(),
              ElementsAre(::testing::MatchesRegex("day=2[0-9]{3}-[01][0-9]-[0-3][0-9]")));
}

TEST_F(LocalFsTest, ManyFoldersNeedFewDescriptors) {
  std::string rows = "k,n\n";
  for (int n = 0; n < 300; ++n) rows += fmt::format("{},{}\n", n % 100, n);
  put("a", rows);
  save(Chain{.source = "format: csv", .sink = "path: out/${record.k}\nmax_open_files: 4"}.yaml());
  ChildProcess child({"sh", "-c", "ulimit -n 32 && exec \"$0\" run pipeline.yaml", HEADRACE_BINARY},
                     folder.path());
  EXPECT_EQ(child.wait(), 0) << child.err();
  EXPECT_EQ(files().size(), 100);
  EXPECT_EQ(published_field(folder / "out/7", "n"), (Strings{"7", "107", "207"}));
}

TEST_F(LocalFsTest, FreshReplacesOnlyItsOwnFiles) {
  put("a", "1\n");
  run({});
  fs::copy_file(published_files(folder / "out")[0], published_files(folder / "out")[0] += ".bak");
  write_text(folder / "out/theirs.json", "theirs\n");
  write_text(folder / "out/.theirs.tmp", "");
  put("a", "2\n");
  run({}, {.fresh = true});
  EXPECT_EQ(files(), (Strings{"1\n", "2\n", "theirs\n"}));
  EXPECT_TRUE(fs::exists(folder / "out/.theirs.tmp"));
}

}  // namespace
}  // namespace headrace::test
