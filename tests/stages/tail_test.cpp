#include <fmt/format.h>

#include <csignal>
#include <random>

#include "tests/support/packing.h"
#include "tests/support/pipeline_test.h"
#include "tests/support/wait_until.h"

namespace headrace::test {
namespace {

using ::testing::AllOf;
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
  ChildProcess follow(const std::string& settings = "quiet_period: 50ms",
                      const std::string& format = "json") {
    save(yaml(settings, "*.log", format));
    return start({"run", "pipeline.yaml", "--follow", "--checkpoint-interval", "10"});
  }

  fs::path in(const std::string& name) const { return folder / "in" / name; }
  void add(const std::string& name, std::string_view text) { append_text(in(name), text); }
  void rename(const std::string& from, const std::string& to) { fs::rename(in(from), in(to)); }
  void copy(const std::string& to) {
    fs::copy_file(in("app.log"), in(to), fs::copy_options::overwrite_existing);
  }
  void copy_truncate(const std::string& to) {
    copy(to);
    fs::resize_file(in("app.log"), 0);
  }
  void compress(const std::string& name) { filtered("gzip " + in(name).native(), ""); }
  // As xz leaves it, or bzip2, which keeps only the seconds of its time.
  void seal(const std::string& name, const std::string& ending) {
    const fs::file_time_type time = fs::last_write_time(in(name));
    put(name + ending,
        "\xFD"
        "7zXZ");
    fs::last_write_time(in(name + ending),
                        ending == ".bz2" ? std::chrono::floor<std::chrono::seconds>(time) : time);
    fs::remove(in(name));
  }
  Ran read_csv() { return read("app.log", "", "csv"); }
  void start_again() {
    for (const char* name : {"in", "out", "errors", ".headrace"}) fs::remove_all(folder / name);
    fs::create_directory(in(""));
  }

  std::string rows() const { return fmt::to_string(fmt::join(output("n"), " ")); }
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
  put("app.log", "5\n");
  read();
  EXPECT_EQ(seen(), "1 2 3 5");
  EXPECT_THAT(errors("message"), ElementsAre(HasSubstr("since it was last read is missing"),
                                             HasSubstr("at least 2 byte(s) were never read")));
}

TEST_F(TailTest, ACopyTruncateIsNoticedWhenTheNewFileStartsAlike) {
  for (const char* name : {"app.log.1", "app.log.bak", "app.log.monday", "old/app.log.1"}) {
    SCOPED_TRACE(name);
    start_again();
    fs::create_directory(in("old"));
    put("app.log", "n\n");
    read_csv();
    add("app.log", "1\n2\n");
    copy_truncate(name);
    add("app.log", "n\n3\n");
    read_csv();
    read_csv();
    EXPECT_EQ(rows(), "1 2 3");
    EXPECT_THAT(errors("code"), IsEmpty());
  }
}

TEST_F(TailTest, ACopyMayBeWrittenOverTheLastOne) {
  put("app.log", "0\n");
  read();
  for (const char* line : {"1\n", "2\n", "3\n"}) {
    add("app.log", line);
    copy_truncate("app.log.1");
    add("app.log", "0\n");
    if (line[0] == '1') add("app.log", "9\n");
    if (line[0] == '2') fs::resize_file(in("app.log"), 0);
    read();
  }
  EXPECT_EQ(seen(), "0 1 0 9 2 3 0");
  EXPECT_THAT(errors("code"), IsEmpty());
}

TEST_F(TailTest, ACopyTruncateIsNoticedAfterARenameToo) {
  put("app.log", "n\n");
  read_csv();
  add("app.log", "1\n");
  copy_truncate("app.log-01");
  add("app.log", "n\n2\n");
  rename("app.log", "app.log-02");
  put("app.log", "n\n3\n");
  read_csv();
  EXPECT_EQ(rows(), "1 2 3");
}

TEST_F(TailTest, ABackupRepeatsNothing) {
  put("app.log", "");
  read();
  add("app.log", "1\n");
  copy("app.log.1");
  read();
  add("app.log", "2\n");
  copy("app.log.2");
  add("app.log", "3\n");
  read();
  add("app.log", "4\n");
  copy("app.log.3");
  add("app.log", "5\n");
  copy("app.log.bak");
  copy_truncate("app.log.4");
  add("app.log", "6\n");
  read();
  add("app.log", "7\n");
  copy("app.log.old.bak");
  copy("app.log.orig");
  rename("app.log", "app.log.5");
  put("app.log", "8\n");
  read();
  add("app.log", "9\n");
  copy("app.log.bak");  // Over one that is older than the live file.
  copy("app.log.1");
  read();
  EXPECT_EQ(seen(), "1 2 3 4 5 6 7 8 9");
  EXPECT_THAT(errors("code"), IsEmpty());
}

TEST_F(TailTest, AFileThatCannotBeDecompressedIsReportedOnce) {
  for (const std::string ending : {".xz", ".bz2", ".gz"}) {
    SCOPED_TRACE(ending);
    start_again();
    put("app.log", "1\n");
    read();
    add("app.log", "2\n");
    rename("app.log", "app.log.2");
    put("app.log.1", "3\n");
    seal("app.log.1", ending);
    put("app.log", "4\n");
    EXPECT_EQ(read().reason(), "1 file(s) could not be read");
    seal("app.log.2", ending);  // All of it has been read.
    EXPECT_EQ(read().outcome(), "finished");
    EXPECT_EQ(seen(), "1 2 4");
    EXPECT_THAT(errors("source"), ElementsAre(HasSubstr("app.log.1" + ending)));
    EXPECT_THAT(errors("message"), ElementsAre(HasSubstr("not with gzip or zstd")));
  }
}

TEST_F(TailTest, SuchAFileIsAnErrorOnlyIfItHoldsSomethingNew) {
  put("app.log", "n\n1\n");
  read_csv();
  rename("app.log", "app.log-01");
  seal("app.log-01", ".xz");
  put("app.log", "n\n");
  read_csv();
  EXPECT_THAT(errors("code"), IsEmpty());
  add("app.log", "2\n");
  copy_truncate("app.log-02");
  seal("app.log-02", ".xz");
  add("app.log", "n\n3\n");
  read_csv();
  EXPECT_EQ(rows(), "1 3");
  EXPECT_THAT(errors("source"), ElementsAre(HasSubstr("app.log-02.xz")));
}

TEST_F(TailTest, RotatedFilesAreFoundInAFolderBelow) {
  for (const std::string below : {"old/", "2027-01/"}) {
    SCOPED_TRACE(below);
    start_again();
    fs::create_directory(in(below));
    fs::create_directory(in("other"));
    put("app.log", "1\n");
    read();
    add("app.log", "2\n");
    put("other/app.log.1", "1\n9\n");
    put("other/app.log", "9\n");
    rename("app.log", below + "app.log.2");
    compress(below + "app.log.2");
    put(below + "app.log.1", "3\n");
    put("app.log", "4\n");
    read();
    EXPECT_EQ(seen(), "1 2 3 4");
    EXPECT_THAT(errors("code"), IsEmpty());
  }
}

TEST_F(TailTest, AFileThatWentOutOfReachIsAnError) {
  for (const char* read_before : {"", "n\n", "n\n1\n"}) {
    SCOPED_TRACE(read_before);
    start_again();
    put("app.log", read_before);
    read_csv();
    add("app.log", "2\n");
    rename("app.log", "../gone");
    put("app.log", "n\n3\n");
    read_csv();
    read_csv();
    EXPECT_THAT(rows(), ::testing::EndsWith("3"));
    EXPECT_THAT(errors("code"), ElementsAre("ROTATION_GAP"));
    EXPECT_THAT(errors("source"), ElementsAre(HasSubstr("in/app.log")));
  }
}

TEST_F(TailTest, TheTargetOfALinkIsRotatedInItsOwnFolder) {
  fs::create_directory(folder / "pod");
  fs::create_symlink("../pod/0.log", in("app.log"));
  put("../pod/0.log", "1\n");
  read();
  add("app.log", "2\n");
  rename("../pod/0.log", "../pod/0.log.20270104-101010");
  read();
  add("../pod/0.log.20270104-101010", "3\n");
  compress("../pod/0.log.20270104-101010");
  put("../pod/0.log.20270104-111111", "4\n");
  put("../pod/0.log", "5\n");
  read();
  EXPECT_EQ(seen(), "1 2 3 4 5");
  add("app.log", "6\n");
  put("../pod/1.log", "7\n");
  put("../pod/2.log", "8\n");
  fs::remove(in("app.log"));
  fs::create_symlink("../pod/2.log", in("app.log"));
  read();
  EXPECT_EQ(seen(), "1 2 3 4 5 6 7 8");
  EXPECT_THAT(errors("code"), IsEmpty());
}

TEST_F(TailTest, LinesThatComeLateToARotatedFileAreRead) {
  put("app.log", "1\n");
  read();
  rename("app.log", "app.log.1");
  put("app.log", "2\n");
  read();
  add("app.log.1", "3\n");
  read();
  add("app.log.1", "4\n");
  rename("app.log.1", "app.log.2");
  compress("app.log.2");
  rename("app.log", "app.log.1");
  put("app.log", "5\n");
  read();
  read();
  EXPECT_EQ(seen(), "1 2 3 4 5");
  EXPECT_THAT(errors("code"), IsEmpty());

  const ChildProcess child = follow();
  add("app.log", "6\n");
  ASSERT_TRUE(comes_to("1 2 3 4 5 6"));
  add("app.log.1", "7");
  EXPECT_TRUE(comes_to("1 2 3 4 5 6 7")) << seen();
}

TEST_F(TailTest, AMisspeltNameFailsAFiniteRun) {
  put("app.log", "1\n");
  save(yaml("", "ap.log", "json"));
  const Exit exit = headrace({"run", "pipeline.yaml"});
  EXPECT_EQ(exit.code, 1);
  EXPECT_THAT(exit.err, AllOf(HasSubstr("in/ap.log"), HasSubstr("Did you mean 'app.log'?")));
  const Ran glob = read("*.lgo");
  EXPECT_EQ(glob.outcome(), "finished");
  EXPECT_THAT(glob.log, HasSubstr("no live file matches"));
  read();
  fs::remove(in("app.log"));  // Between a rotation and the next line.
  EXPECT_EQ(read().outcome(), "finished");
}

TEST_F(TailTest, AQuietPeriodThatIsGivenHoldsInAFiniteRunAndAfterARotation) {
  for (const std::string name : {"app.log", "app.log.1"}) {
    SCOPED_TRACE(name);
    start_again();
    save(yaml("quiet_period: 1h", "app.log", "{type: text, record_start: '^E'}"));
    put("app.log", "");
    headrace({"run", "pipeline.yaml"});
    add("app.log", "E1\nE2\n");
    fs::last_write_time(in("app.log"), fs::file_time_type::clock::now() - std::chrono::minutes(1));
    if (name != "app.log") {
      rename("app.log", name);
      put("app.log", "E3\n");
    }
    ChildProcess child = start({"run", "pipeline.yaml", "--checkpoint-interval", "10"});
    ASSERT_TRUE(wait_until([&] { return !output().empty(); }));
    child.signal(SIGTERM);
    child.wait();
    add(name, " more\n");
    read("app.log", "", "{type: text, record_start: '^E'}");
    EXPECT_THAT(output("text"), ::testing::Contains("E2\n more"));
  }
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
  // With a header, all files share their first line, and some have no other.
  for (const std::string header : {"", "n\n"}) {
    SCOPED_TRACE(header);
    start_again();
    const std::string format = header.empty() ? "json" : "csv";
    std::mt19937 random(3);
    Strings expected;
    put("app.log", header);
    read("app.log", "", format);
    for (int round = 0, rotations = 0; round < 8; ++round) {
      ChildProcess child = follow("quiet_period: 50ms", format);
      const std::size_t kill_at = random() % 40;
      for (std::size_t step = 0; step < 30; ++step) {
        if (step == kill_at) child.signal(SIGKILL);
        std::this_thread::sleep_for(std::chrono::milliseconds(random() % 8));
        if (random() % 6 != 0) {
          add("app.log", expected.emplace_back(std::to_string(expected.size())) + '\n');
          continue;
        }
        const std::string name = fmt::format("app.log-{:04}", ++rotations);
        if (random() % 2 == 0) {
          copy_truncate(name);
        } else {
          rename("app.log", name);
        }
        add("app.log", header);
        if (random() % 3 == 0) compress(name);
        // Nothing shows the order of two rotations within one tick of the file system's clock.
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
      }
      child.signal(SIGKILL);
      child.wait();
    }
    read("app.log", "", format);
    EXPECT_EQ(header.empty() ? output() : output("n"), expected);
    EXPECT_THAT(errors("message"), IsEmpty());
  }
}

}  // namespace
}  // namespace headrace::test
