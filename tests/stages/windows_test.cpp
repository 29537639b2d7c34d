// Stages that hold records, in runs that follow, stop or are killed.
#include <fmt/format.h>

#include <csignal>

#include "tests/support/pipeline_test.h"
#include "tests/support/wait_until.h"

namespace headrace::test {
namespace {

using ::testing::ElementsAre;

const Strings kFollow{"run", "pipeline.yaml", "--follow", "--checkpoint-interval", "20"};

class WindowsTest : public PipelineTest {
 protected:
  static Chain counting(const std::string& window) {
    return {"format: csv",
            {fmt::format("type: aggregate\nwindow: {}\nfields: {{/n: count}}", window)},
            "path: out\nmax_records: 1"};
  }
  // Each is a time of day, such as "10:00:30".
  void put_times(const std::string& name, const Strings& times) {
    std::string text = "at,x\n";
    for (const std::string& time : times) text += fmt::format("2024-05-01 {},x\n", time);
    put("_new", text);
    fs::rename(folder / "in/_new", folder / "in" / name);
  }
  bool holds() const { return !published_files(folder / ".headrace/pipeline/held").empty(); }
};

TEST_F(WindowsTest, AFiniteRunTakesAnyOrder) {
  put_times("1.csv", {"10:05:00", "10:00:59", "10:00:00", "noon"});
  run(counting("{size: 1m, time: /at}"));
  EXPECT_THAT(
      output(),
      ElementsAre(
          R"({"window_start":"2024-05-01T10:00:00Z","window_end":"2024-05-01T10:01:00Z","n":2})",
          R"({"window_start":"2024-05-01T10:05:00Z","window_end":"2024-05-01T10:06:00Z","n":1})"));
  EXPECT_THAT(errors("code"), ElementsAre("WINDOW_TIME"));
}

TEST_F(WindowsTest, AnOpenWindowOutlastsAKillAndLateRecordsAreRouted) {
  save(R"(version: 1
stages:
  source: {type: directory, path: in, format: csv}
  count:
    type: aggregate
    inputs: [source]
    window: {size: 1m, time: /at, lateness: 10s, late: route}
    fields: {/n: count}
  sink: {type: local_fs, inputs: [count.on_time], path: out, max_records: 1}
  late: {type: local_fs, inputs: [count.late], path: late, max_records: 1}
)");
  put("0.csv", "at,x\n2999-01-01,x\n");
  put_times("1.csv", {"10:00:10", "10:01:05", "10:00:50", "10:01:10", "10:00:59"});
  ChildProcess first = start(kFollow);
  ASSERT_TRUE(wait_until([&] { return output().size() == 1 && holds(); }));
  first.signal(SIGKILL);
  first.wait();

  put_times("2.csv", {"10:00:01", "10:01:30", "10:02:10"});
  ChildProcess second = start(kFollow);
  ASSERT_TRUE(wait_until([&] { return output().size() == 2; }));
  second.signal(SIGTERM);
  EXPECT_EQ(second.wait(), 0);
  EXPECT_THAT(output("n"), ElementsAre("2", "3"));
  EXPECT_THAT(published_field(folder / "late", "at"),
              ElementsAre("2024-05-01 10:00:59", "2024-05-01 10:00:01"));
}

TEST_F(WindowsTest, WindowsCloseByTheClock) {
  put_times("1.csv", {"10:00:10", "10:00:20"});
  for (const char* window : {"{size: 100ms}", "{size: 1m, time: /at, idle: 100ms}"}) {
    fs::remove_all(folder / "out");
    fs::remove_all(folder / ".headrace");
    save(counting(window).yaml());
    const ChildProcess child = start(kFollow);
    EXPECT_TRUE(wait_until([&] { return output("n") == Strings{"2"}; })) << window;
  }
}

TEST_F(WindowsTest, HeadAndSortWorkOnEachWindow) {
  put_times("1.csv", {"10:00:10", "10:01:01", "10:00:30", "10:01:02", "10:00:20"});
  const std::string window = "\nwindow: {size: 1m, time: /at}";
  run({"format: csv",
       {"type: sort\nby: [{field: /at, descending: true}]" + window,
        "type: head\nrecords: 1" + window}});
  EXPECT_THAT(output("at"), ElementsAre("2024-05-01 10:00:30", "2024-05-01 10:01:02"));
}

TEST_F(WindowsTest, FollowingNeedsAWindow) {
  save(Chain{.stages = {"type: distinct"}}.yaml());
  const Exit exit = headrace(kFollow);
  EXPECT_EQ(exit.code, 2);
  EXPECT_THAT(exit.err, HasSubstr("Give it a `window`"));
}

TEST_F(WindowsTest, HeldRecordsAreNotLostToAnEditOrToDamage) {
  const Chain hourly = counting("{size: 1h, time: /at}");
  save(hourly.yaml());
  put_times("1.csv", {"10:00:10", "10:00:20"});
  ChildProcess child = start(kFollow);
  ASSERT_TRUE(wait_until([&] { return holds(); }));
  child.signal(SIGTERM);
  EXPECT_EQ(child.wait(), 0);
  EXPECT_THAT(child.err(), HasSubstr("2 held"));
  EXPECT_THAT(output(), IsEmpty());

  EXPECT_THAT(run(counting("{size: 1m, time: /at}")).reason(), HasSubstr("had other settings"));
  EXPECT_THAT(run({"format: csv"}).reason(), HasSubstr("no longer in the pipeline"));
  const fs::path spill = published_files(folder / ".headrace/pipeline/held").at(0);
  const std::string bytes = read_text(spill);
  write_text(spill, bytes.substr(0, bytes.size() - 1) + '?');
  EXPECT_THAT(run(hourly).reason(), HasSubstr("is damaged"));
  write_text(spill, bytes);
  EXPECT_EQ(run(hourly).summary["held"], -2);
  EXPECT_THAT(output("n"), ElementsAre("2"));
}

}  // namespace
}  // namespace headrace::test
