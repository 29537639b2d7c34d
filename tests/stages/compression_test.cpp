#include <fmt/format.h>

#include <csignal>
#include <random>

#include "tests/support/packing.h"
#include "tests/support/pipeline_test.h"
#include "tests/support/wait_until.h"

namespace headrace::test {
namespace {

using ::testing::ElementsAre;

// Rows `first` to `last` of a table that does not compress to nothing.
std::string rows(int first, int last) {
  std::string text;
  for (int n = first; n <= last; ++n)
    text += fmt::format("{},{:x}\n", n, std::hash<std::string>()(std::to_string(n)));
  return text;
}

Strings numbers(int first, int last) {
  Strings all;
  for (int n = first; n <= last; ++n) all.push_back(std::to_string(n));
  return all;
}

class CompressionTest : public PipelineTest, public ::testing::WithParamInterface<std::string> {
 protected:
  static std::string packed(std::string_view text) { return filtered(GetParam(), text); }
  Ran read(const std::string& settings = "", const RunWith& with = {}) {
    return run({.source = "format: csv\nquiet_period: 0s\n" + settings}, with);
  }
};

TEST_P(CompressionTest, EveryMemberIsReadWhereverItEnds) {
  const std::string text = "n,x\n" + rows(1, 3000);
  std::mt19937 random(1);
  std::string file = packed("");
  for (std::size_t at = 0, size = 0; at < text.size(); at += size)
    file += packed(text.substr(at, size = 1 + random() % 20'000));
  put("any-name.csv", file + std::string(512, '\0'));
  EXPECT_EQ(read("", {.threads = 2, .chunk_bytes = 777}).outcome(), "finished");
  EXPECT_EQ(output("n"), numbers(1, 3000));
  EXPECT_EQ(read().counts(), "0 read, 0 written, 0 errors, 0 dropped");
}

TEST_P(CompressionTest, AnAddedMemberIsAllThatIsReadNextTime) {
  put("a", packed("n,x\n" + rows(1, 5000)));
  put("empty", packed(""));
  read();
  append_text(folder / "in/a", packed(rows(5001, 5003)));
  EXPECT_EQ(read().counts(), "3 read, 3 written, 0 errors, 0 dropped");
  put("a", packed("n,x\n" + rows(5004, 5005)));
  read();
  EXPECT_EQ(output("n"), numbers(1, 5005));
}

TEST_P(CompressionTest, ACutFileFailsOnceSaysHowFarItGotAndGoesOnWhenWhole) {
  const std::string whole = packed("n,x\n" + rows(1, 40'000));
  put("a", whole.substr(0, whole.size() / 2));
  put("b", "n,x\nb,0\n");
  EXPECT_EQ(read("after_read: delete").outcome(), "incomplete");
  Strings seen = output("n");
  ASSERT_EQ(seen.back(), "b");
  seen.pop_back();
  const int count = static_cast<int>(seen.size());
  EXPECT_GT(count, 10'000);
  EXPECT_EQ(output("x")[count - 1] + '\n', rows(count, count).substr(seen.back().size() + 1));
  EXPECT_THAT(errors("message"),
              ElementsAre(HasSubstr(fmt::format("cut short at byte {}; {} line(s) were read",
                                                whole.size() / 2, count + 1))));
  EXPECT_TRUE(exists(folder / "in/a"));
  EXPECT_EQ(read().outcome(), "finished");

  put("a", whole);
  read();
  seen = output("n");
  std::erase(seen, "b");
  EXPECT_EQ(seen, numbers(1, 40'000));
  EXPECT_EQ(errors("code").size(), 1);
}

TEST_P(CompressionTest, TheTrailerIsChecked) {
  std::string file = packed("n,x\n" + rows(1, 100));
  file[file.size() - (GetParam() == "gzip" ? 6 : 2)] ^= 1;
  put("a", file);
  put("b", packed("n,x\n" + rows(1, 100)) + "junk after the last member");
  put("c", file.substr(0, 5));
  EXPECT_EQ(read().outcome(), "incomplete");
  EXPECT_THAT(errors("message"),
              ElementsAre(HasSubstr("checksum"), HasSubstr("is damaged"), HasSubstr("cut short")));
}

TEST_P(CompressionTest, AFileThatIsStillBeingCopiedIsWaitedFor) {
  const std::string whole = packed("n,x\n" + rows(1, 300'000));
  save(Chain{.source = "format: csv", .sink = "path: out\nmax_idle: 10ms"}.yaml());
  ChildProcess child = start({"run", "pipeline.yaml", "--follow", "--checkpoint-interval", "10"});
  std::size_t files = 0;
  for (std::size_t at = 0, size = whole.size() / 8 + 1; at < whole.size(); at += size) {
    append_text(folder / "in/a", whole.substr(at, size));
    ASSERT_TRUE(wait_until([&] { return published_files(folder / "out").size() > files; }));
    files = published_files(folder / "out").size();
  }
  ASSERT_TRUE(wait_until([&] { return published_text(folder / "out").contains("\"300000\""); }));
  const Strings lines = output();
  EXPECT_EQ(lines.size(), 300'000);
  EXPECT_THAT(errors("code"), IsEmpty());
}

TEST_P(CompressionTest, KillsLeaveEachRecordOnceInValidFiles) {
  const std::string text = rows(1, 200'000);
  put("a", packed("n,x\n" + text));
  save(Chain{.source = "format: csv",
             .sink = "path: out\nformat: {type: csv, header: false}\ncompression: " + GetParam()}
           .yaml());
  std::mt19937 random(2);
  for (int round = 0; round < 8; ++round) {
    ChildProcess child = start({"run", "pipeline.yaml", "--checkpoint-interval", "1"});
    std::this_thread::sleep_for(std::chrono::milliseconds(20 + random() % 60));
    child.signal(SIGKILL);
  }
  ASSERT_EQ(headrace({"run", "pipeline.yaml"}).code, 0);
  EXPECT_THAT(published_files(folder / "out")[0].native(),
              ::testing::EndsWith(GetParam() == "gzip" ? ".csv.gz" : ".csv.zst"));
  EXPECT_TRUE(filtered(GetParam() + " -d", published_text(folder / "out")) == text);

  ASSERT_EQ(headrace({"run", "pipeline.yaml", "--fresh"}).code, 0);
  EXPECT_EQ(published_files(folder / "out").size(), 1);
}

INSTANTIATE_TEST_SUITE_P(Each, CompressionTest, ::testing::Values("gzip", "zstd"),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace headrace::test
