#include <fmt/format.h>

#include <csignal>
#include <random>

#include "tests/support/packing.h"
#include "tests/support/pipeline_test.h"
#include "tests/support/wait_until.h"

namespace headrace::test {
namespace {

using ::testing::ElementsAre;

class TailTest : public PipelineTest {
 protected:
  static std::string yaml(const std::string& settings, const std::string& path,
                          const std::string& format) {
    return fmt::format(
        "version: 1\nstages:\n  logs: {{type: tail, path: 'in/{}', format: {}, {}}}\n"
        "  sink: {{type: local_fs, inputs: [logs], path: out, max_idle: 5ms}}\n"
        "errors: {{type: local_fs, path: errors}}\nmax_errors: 100%\n",
        path, format, settings);
  }
  Ran read(const std::string& path = "app.log", const std::string& settings = "",
           const std::string& format = "json") {
    return run_yaml(yaml("quiet_period: 0s, " + settings, path, format), folder.path());
  }
  ChildProcess follow(const std::string& settings = "quiet_period: 50ms") {
    save(yaml(settings, "*.log", "json"));
    return start({"run", "pipeline.yaml", "--follow", "--checkpoint-interval", "10"});
  }

  fs::path in(const std::string& name) const { return folder / "in" / name; }
  void add(const std::string& name, std::string_view text) { append_text(in(name), text); }
  void rename(const std::string& from, const std::string& to) { fs::rename(in(from), in(to)); }
  void copy_truncate(const std::string& to) {
    fs::copy_file(in("app.log"), in(to));
    fs::resize_file(in("app.log"), 0);
  }
  void compress(const std::string& name) { filtered("gzip " + in(name).native(), ""); }

  std::string seen() const { return fmt::to_string(fmt::join(output(), " ")); }
  bool comes_to(const std::string& expected) const {
    return wait_until([&] { return seen() == expected; });
  }
};

TEST_F(TailTest, AHalfWrittenLineIsHeldHoweverLong) {
  put("app.log", "1\n2");
  put("app.log.1", "0\n");
  read();
  read();
  EXPECT_EQ(seen(), "1");
  add("app.log", "3\n");
  read();
  EXPECT_EQ(seen(), "1 23");
}

TEST_F(TailTest, RenamesWhileStoppedLeaveNoGapAndNoRepeat) {
  put("app.log", "1\n");
  read();
  add("app.log", "2\n3");
  rename("app.log", "app.log.1");
  put("app.log", "4\n");
  rename("app.log.1", "app.log.2");
  rename("app.log", "app.log.1");
  put("app.log", "5\n");
  compress("app.log.2");
  read();
  EXPECT_EQ(seen(), "1 2 3 4 5");
  compress("app.log.1");
  rename("app.log", "any other name");
  add("any other name", "6\n");
  put("app.log", "7\n");
  read();
  read();
  EXPECT_EQ(seen(), "1 2 3 4 5 6 7");
  EXPECT_THAT(errors("code"), IsEmpty());
}

TEST_F(TailTest, CopyTruncateWhileStoppedIsFinishedFromTheCopy) {
  put("app.log", "1\n");
  read();
  add("app.log", "2\n");
  copy_truncate("app.log-20270101");
  add("app.log", "3\n");
  copy_truncate("app.log-20270102");
  add("app.log", "4\n5\n6\n");
  read();
  copy_truncate("app.log-20270103");
  read();
  add("app.log", "7\n");
  copy_truncate("app.log-20270104");
  add("app.log", "8\n");
  EXPECT_THAT(read().log, IsEmpty());
  EXPECT_EQ(seen(), "1 2 3 4 5 6 7 8");
}

TEST_F(TailTest, ACopyOfAFileThatWasEmptyIsNotMissed) {
  put("app.log", "");
  read();
  add("app.log", "1\n");
  copy_truncate("app.log.1");
  add("app.log", "2\n");
  read();
  EXPECT_EQ(seen(), "1 2");
}

TEST_F(TailTest, TruncationWithoutACopyIsNoticedAndReported) {
  put("app.log", "1\n");
  read();
  put("app.log", "2\n3\n44");
  EXPECT_THAT(read().log, HasSubstr("truncated or replaced"));
  EXPECT_THAT(errors("code"), IsEmpty());
  put("app.log", "5\n");
  read();
  EXPECT_EQ(seen(), "1 2 3 5");
  EXPECT_THAT(errors("message"), ElementsAre(HasSubstr("at least 2 byte(s) were never read")));
}

TEST_F(TailTest, TheHoleThatTruncationLeavesUnderAWriterIsPassedOver) {
  put("app.log", "1\n");
  read();
  copy_truncate("app.log.1");
  fs::resize_file(in("app.log"), std::uintmax_t{8} << 30);
  add("app.log", "2\n");
  read();
  add("app.log", "3\n");
  read();
  EXPECT_EQ(seen(), "1 2 3");
  EXPECT_THAT(errors("code"), IsEmpty());
}

TEST_F(TailTest, RotatedNamesThatMatchThePatternAreReadOnce) {
  put("app.log", "1\n");
  read("app*");
  add("app.log", "2\n");
  rename("app.log", "app.1.log");
  put("app.log", "3\n");
  read("app*");
  rename("app.1.log", "app.2.log");
  rename("app.log", "app.1.log");
  put("app.log", "4\n");
  read("app*");
  copy_truncate("app.log.1");
  add("app.log", "5\n");
  read("app*");
  read("app*");
  EXPECT_EQ(seen(), "1 2 3 4 5");
}

TEST_F(TailTest, FilesThatStartAlikeEachHaveTheirOwnHeaderAndPlace) {
  put("a.log", "n\n1\n");
  put("a-1.log", "n\n1\n");
  read("*.log", "", "csv");
  rename("a.log", "a.log.1");
  put("a.log", "n\n1\n2\n");
  add("a-1.log", "3\n");
  read("*.log", "", "csv");
  EXPECT_THAT(output("n"), ElementsAre("1", "1", "3", "1", "2"));
}

TEST_F(TailTest, StartingAtTheEndHoldsOnlyForWhatIsThereAtFirst) {
  put("a.log", "1\n2");
  read("*.log", "start: end");
  add("a.log", "2\n");
  put("b.log", "3\n");
  read("*.log", "start: end");
  EXPECT_EQ(seen(), "22 3");
}

TEST_F(TailTest, AWriterMayGoOnInTheRenamedFile) {
  put("app.log", "1\n");
  const ChildProcess child = follow();
  ASSERT_TRUE(comes_to("1"));
  rename("app.log", "app.log.1");
  put("app.log", "");
  add("app.log.1", "2\n");
  ASSERT_TRUE(comes_to("1 2"));
  add("app.log.1", "3\n");
  add("app.log", "4\n");
  EXPECT_TRUE(comes_to("1 2 3 4")) << seen();
}

TEST_F(TailTest, RotationsAndKillsAtRandomLoseAndRepeatNothing) {
  std::mt19937 random(3);
  std::string expected = "0";
  put("app.log", "0\n");
  read();
  for (int round = 0, next = 1, rotations = 0; round < 6; ++round) {
    ChildProcess child = follow();
    for (int step = 0; step < 40; ++step) {
      add("app.log", fmt::format("{}\n", next));
      expected += fmt::format(" {}", next++);
      std::this_thread::sleep_for(std::chrono::milliseconds(random() % 8));
      if (random() % 12 != 0) continue;
      const std::string name = fmt::format("app.log-{:04}", ++rotations);
      if (random() % 2 == 0) {
        copy_truncate(name);
      } else {
        rename("app.log", name);
      }
      if (random() % 3 == 0) compress(name);
    }
    child.signal(SIGKILL);
    child.wait();
  }
  read();
  EXPECT_EQ(seen(), expected);
  EXPECT_THAT(errors("message"), IsEmpty());
}

}  // namespace
}  // namespace headrace::test
