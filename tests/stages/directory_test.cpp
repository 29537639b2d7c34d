#include <fmt/format.h>

#include <csignal>

#include "tests/support/pipeline_test.h"
#include "tests/support/wait_until.h"

namespace headrace::test {
namespace {

using namespace std::chrono_literals;

class DirectoryTest : public PipelineTest {
 protected:
  Ran read(const std::string& settings = "", const RunWith& with = {}) {
    return run({.source = "format: csv\nquiet_period: 0s\n" + settings}, with);
  }
  void add(const fs::path& name, std::string_view text) { append_text(folder / "in" / name, text); }
  void rename(const fs::path& from, const fs::path& to) {
    fs::rename(folder / "in" / from, folder / "in" / to);
  }
  void backdate(const fs::path& name, std::chrono::hours age) {
    fs::last_write_time(folder / "in" / name, fs::file_time_type::clock::now() - age);
  }
  // Every `n` written so far.
  std::string seen() const { return fmt::to_string(fmt::join(output("n"), " ")); }
  bool comes_to(const std::string& expected) const {
    return wait_until([&] { return seen() == expected; });
  }
  ChildProcess follow(const std::string& settings) {
    save(Chain{.source = "format: csv\n" + settings, .sink = "path: out\nmax_records: 1"}.yaml());
    return start({"run", "pipeline.yaml", "--follow", "--checkpoint-interval", "10"});
  }
};

TEST_F(DirectoryTest, ReadsMatchingNamesInOrderEachWithItsOwnHeader) {
  put("b.CSV", "x;n\n0;2\n");
  put("a.csv", "n,x\n1,0\n");
  put("empty.csv", "");
  for (const char* name : {"c.txt", ".d.csv", "_e.csv", "sub/f.csv"}) put(name, "n\n9\n");
  EXPECT_EQ(read("pattern: '*.csv'").summary["files"]["ignored"], 3);
  EXPECT_EQ(seen(), "1 2");
}

TEST_F(DirectoryTest, CanOrderByTime) {
  put("a", "n\n2\n");
  put("b", "n\n1\n");
  backdate("b", 1h);
  read("order: time");
  EXPECT_EQ(seen(), "1 2");
}

TEST_F(DirectoryTest, SubfoldersLeaveOutItsOwnOutputAndLinks) {
  put("a/b/1", "n\n1\n");
  put("b", "n\n2\n");
  put("_temporary/3", "n\n9\n");
  fs::create_directory_symlink(folder / "in", folder / "in/loop");
  const Chain chain{.source = "format: csv\nrecursive: true", .sink = "path: in/out"};
  run(chain);
  EXPECT_EQ(run(chain).summary["read"], 0);
  EXPECT_EQ(published_field(folder / "in/out", "n"), (Strings{"1", "2"}));
}

TEST_F(DirectoryTest, RefusesToReadWhatItWrites) {
  EXPECT_THAT(run({.sink = "path: in"}).reason(), HasSubstr("would read its own output"));
}

TEST_F(DirectoryTest, RecordsKnowWhereTheyCameFrom) {
  put("a.csv", "n\n1\n22\n");
  run({.source = "format: csv",
       .stages = {"type: expression\nfields:\n"
                  "  /n: ${record:attribute('filename')}@${record:attribute('offset')}"}});
  EXPECT_EQ(seen(), "a.csv@2 a.csv@4");
}

TEST_F(DirectoryTest, ASecondRunReadsOnlyWhatWasAdded) {
  put("a", "x;n\n0;1\n");
  put("b", "n\n2\n");
  read();
  add("a", "0;3\nbad\n");
  const Ran ran = read();
  EXPECT_EQ(ran.counts(), "2 read, 1 written, 1 errors, 0 dropped");
  EXPECT_EQ(ran.summary["files"]["skipped"], 1);
  EXPECT_EQ(seen(), "1 2 3");
  EXPECT_EQ(errors("position"), Strings{R"({"line":4,"offset":12})"});
}

TEST_F(DirectoryTest, ALateFileIsReadWhateverItsNameTimeOrContent) {
  put("m", "n\n1\n");
  read("order: time");
  put("a", "n\n1\n");
  backdate("a", 1000h);
  read("order: time");
  EXPECT_EQ(seen(), "1 1");
}

TEST_F(DirectoryTest, ARewrittenFileIsReadFromTheTop) {
  for (const char* text : {"n\n1\n2\n", "n\n3\n2\n", "n\n4\n", "n\n5\n6\n7\n"}) {
    put("a", text);
    read();
  }
  EXPECT_EQ(seen(), "1 2 3 2 4 5 6 7");
}

TEST_F(DirectoryTest, ATouchedOrRecopiedFileIsNotReadAgain) {
  put("a", "n\n1\n");
  read();
  backdate("a", 1h);
  read();
  put(".copy", "n\n1\n2\n");
  rename(".copy", "a");
  read();
  EXPECT_EQ(seen(), "1 2");
}

TEST_F(DirectoryTest, RotationFinishesTheOldFileBeforeTheNew) {
  put("log", "n\n1\n");
  read();
  add("log", "2\n");
  rename("log", "log.1");
  put("log", "n\n3\n");
  read();
  EXPECT_EQ(seen(), "1 2 3");
  rename("log.1", "log.2");
  rename("log", "log.1");
  EXPECT_EQ(read().summary["read"], 0);
}

TEST_F(DirectoryTest, AFiniteRunWaitsForALastLineWithoutAnEnd) {
  put("a", "n\n1\n2");
  run({.source = "format: csv\nquiet_period: 100ms"});
  add("a", "\n3\n");
  read();
  EXPECT_EQ(seen(), "1 2 3");
  EXPECT_THAT(errors("code"), IsEmpty());
}

TEST_F(DirectoryTest, GrowthOfALineThatWasTakenForWholeIsAnError) {
  put("a", "n\n12");
  read();
  add("a", "34\n5\n");
  read();
  EXPECT_EQ(seen(), "12 5");
  EXPECT_EQ(errors("code"), Strings{"LINE_GREW"});
}

TEST_F(DirectoryTest, AnUnreadableFileIsReportedAndTheOthersAreRead) {
  put("a", "PK\x03\x04 and so on\n");
  put("b", "n\n1\n");
  const Ran ran = read("after_read: delete");
  EXPECT_EQ(ran.outcome(), "incomplete");
  EXPECT_EQ(seen(), "1");
  EXPECT_EQ(errors("code"), Strings{"FILE_UNREADABLE"});
  EXPECT_EQ(published_files(folder / "in"), std::vector{folder / "in/a"});
}

TEST_F(DirectoryTest, AFileWithAnOversizedRecordIsNotDeleted) {
  put("a", "{\"n\":1}\n{\"n\":\"" + std::string(300, 'x') + "\"}\n{\"n\":2}\n");
  run({.source =
           "format: {type: json, max_record_bytes: 64}\nafter_read: delete\nquiet_period: 0s"});
  EXPECT_EQ(seen(), "1 2");
  EXPECT_EQ(errors("code"), Strings{"RECORD_TOO_LONG"});
  EXPECT_TRUE(fs::exists(folder / "in/a"));
}

TEST_F(DirectoryTest, AFileThatGaveNoRecordIsNotDeleted) {
  put("empty", "");
  put("errors", "n,m\n1\n");
  put("headless", "1,2\n");
  put("late", "n,m\n" + std::string(5000, '\n') + "3,4\n");
  const std::vector kept{folder / "in/errors", folder / "in/headless"};
  EXPECT_THAT(read("after_read: delete").log, HasSubstr("it gave no record"));
  EXPECT_EQ(published_files(folder / "in"), kept);
  read("after_read: delete");
  EXPECT_EQ(published_files(folder / "in"), kept);
  EXPECT_EQ(errors("code"), Strings{"CSV_SHORT_ROW"});

  add("headless", "5,6\n");
  read();
  read("after_read: delete");
  EXPECT_EQ(published_files(folder / "in"), std::vector{kept[0]});
  read("after_read: archive\narchive_path: done");
  EXPECT_THAT(published_files(folder / "in"), IsEmpty());
}

TEST_F(DirectoryTest, ArchivingKeepsSubfoldersAndNamesakes) {
  for (const char* text : {"n\n1\n", "n\n1\n"}) {
    put("sub/a.csv", text);
    read("recursive: true\nafter_read: archive\narchive_path: in/done");
  }
  EXPECT_EQ(seen(), "1 1");
  EXPECT_EQ(published_files(folder / "in"),
            (std::vector{folder / "in/done/sub/a-2.csv", folder / "in/done/sub/a.csv"}));
}

TEST_F(DirectoryTest, FreshDoesNotDeleteOutputWhoseInputIsGone) {
  put("a", "n\n1\n");
  read("after_read: delete");
  EXPECT_THAT(read("after_read: delete", {.fresh = true}).reason(), HasSubstr("headrace reset"));
  EXPECT_EQ(seen(), "1");
}

TEST_F(DirectoryTest, ThousandsOfFilesThatStartAlikeNeedFewDescriptors) {
  for (int n = 0; n < 3000; ++n) put(std::to_string(n), n % 2 == 0 ? "n\n1\n" : "n\n1");
  save(Chain{.source = "format: csv\nquiet_period: 0s"}.yaml());
  ChildProcess child(
      {"/bin/sh", "-c", "ulimit -n 32 && exec \"$0\" run pipeline.yaml", HEADRACE_BINARY},
      folder.path());
  ASSERT_EQ(child.wait(), 0) << child.err();
  EXPECT_EQ(output().size(), 3000);
}

TEST_F(DirectoryTest, ANewFileIsNotTakenForOneWhoseInodeItHas) {
  put("a", "n\n1\n");
  read();
  // A rename keeps the inode for certain, where deleting and creating only may.
  rename("a", "b");
  put("b", "n\n2\n3\n");
  read();
  EXPECT_EQ(seen(), "1 2 3");
}

TEST_F(DirectoryTest, ALeadingRunOfNulBytesIsPassedOver) {
  put("a", std::string(100'000, '\0'));
  read();
  add("a", std::string(5, '\0') + "n\n1\n");
  read();
  add("a", "2\n");
  EXPECT_EQ(read().counts(), "1 read, 1 written, 0 errors, 0 dropped");
  EXPECT_EQ(seen(), "1 2");
}

TEST_F(DirectoryTest, AMissingFolderFailsTheRun) {
  fs::remove(folder / "in");
  EXPECT_THAT(read().reason(), HasSubstr("cannot read the folder"));
}

TEST_F(DirectoryTest, FollowingHoldsAHalfWrittenLineAndSeesNewFolders) {
  put("a", "n\n1\n2");
  ChildProcess child = follow("recursive: true");
  ASSERT_TRUE(comes_to("1")) << seen();
  put("sub/b", "n\n3\n");
  ASSERT_TRUE(comes_to("1 3")) << seen();
  add("a", "2\n4");
  ASSERT_TRUE(comes_to("1 3 22")) << seen();
  child.signal(SIGTERM);
  EXPECT_EQ(child.wait(), 0) << child.err();
  add("a", "4\n");
  read("recursive: true");
  EXPECT_EQ(seen(), "1 3 22 44");
}

TEST_F(DirectoryTest, FollowingArchivesAQuietFile) {
  const ChildProcess child = follow("quiet_period: 50ms\nafter_read: archive\narchive_path: done");
  put(".a", "n\n1\n2");
  rename(".a", "a");
  ASSERT_TRUE(wait_until([&] { return fs::exists(folder / "done/a"); })) << child.err();
  EXPECT_EQ(seen(), "1 2");
}

}  // namespace
}  // namespace headrace::test
