#include <absl/time/clock.h>
#include <fmt/format.h>
#include <sys/resource.h>

#include <csignal>
#include <random>

#include "record/field_path.h"
#include "runtime/pipeline/schedule.h"
#include "tests/daemon/daemon_test.h"

namespace headrace::test {
namespace {

using namespace std::chrono_literals;
using ::testing::StartsWith;

// The next `count` times that are due, in UTC.
Strings due(const char* cron, const char* after, int count, const char* zone_name = "UTC") {
  constexpr const char* kFormat = "%Y-%m-%d %H:%M";
  absl::TimeZone zone;
  absl::Time time;
  EXPECT_TRUE(absl::LoadTimeZone(zone_name, &zone));
  EXPECT_TRUE(absl::ParseTime(kFormat, after, &time, nullptr));
  Strings times;
  for (const Schedule schedule(cron, zone); std::ssize(times) < count;) {
    time = schedule.next_after(time);
    times.push_back(absl::FormatTime(kFormat, time, absl::UTCTimeZone()));
  }
  return times;
}

TEST(Schedule, FollowsCron) {
  EXPECT_EQ(due("*/30 8-17 * * Mon-fri", "2024-05-03 17:00", 2),
            (Strings{"2024-05-03 17:30", "2024-05-06 08:00"}));
  EXPECT_EQ(due("0 0 29 feb *", "2024-02-29 00:00", 1), Strings{"2028-02-29 00:00"});
  EXPECT_EQ(due("@weekly", "2024-05-01 00:00", 1), due("0 0 * * 7", "2024-05-01 00:00", 1));
  // The day of the month or of the week, if both are given.
  EXPECT_EQ(due("5 4 2 * sun", "2024-05-01 00:00", 2),
            (Strings{"2024-05-02 04:05", "2024-05-05 04:05"}));
}

TEST(Schedule, IsDueOnceADayAcrossDaylightSaving) {
  EXPECT_EQ(due("30 2 * * *", "2024-03-30 00:00", 3, "Europe/Zurich"),
            (Strings{"2024-03-30 01:30", "2024-03-31 01:00", "2024-04-01 00:30"}));
  EXPECT_EQ(due("30 2 * * *", "2024-10-26 12:00", 2, "Europe/Zurich"),
            (Strings{"2024-10-27 00:30", "2024-10-28 01:30"}));
}

TEST(Schedule, RefusesWhatIsNeverDue) {
  for (const char* cron : {"", "* * * *", "60 * * * *", "*/0 * * * *", "5-1 * * * *", "1, * * * *",
                           "0 0 30 feb *", "0 0 * anf *", "@often"}) {
    EXPECT_THROW(Schedule(cron, absl::UTCTimeZone()), SyntaxError) << cron;
  }
}

class Supervision : public DaemonTest {
 protected:
  static Chain tagging(const std::string& tag, const std::string& more = "") {
    return prompt_chain({fmt::format("type: expression\nfields: {{/tag: \"{}\"}}", tag)}, more);
  }
};

TEST_F(Supervision, FollowsFromStartToStop) {
  define(prompt_chain().yaml());
  launch();
  EXPECT_EQ(get("p")["state"], "stopped");
  post("p/start");
  const pid_t worker = await("state", "running").at("pid");
  EXPECT_EQ(post("p/start")["pid"], worker);
  EXPECT_THAT(attempt("POST", "p/start", {{"mode", "once"}}), StartsWith("409"));
  EXPECT_THAT(attempt("POST", "p/reset"), StartsWith("409"));
  drop("a", numbered(0, 3));
  await("written", 3);
  EXPECT_EQ(post("p/stop")["state"], "stopped");
  EXPECT_TRUE(is_gone(worker));
  EXPECT_EQ(output("n"), numbers(0, 3));

  end_daemon(SIGTERM);
  launch();
  EXPECT_EQ(get("p")["state"], "stopped");
  EXPECT_EQ(get("p/history")[0]["outcome"], "stopped");
  EXPECT_EQ(get("p/history")[0]["written"], 3);
}

TEST_F(Supervision, RunsOnceResetsAndKeepsAHistory) {
  const auto read_in_a_run = [&] {
    post("p/start");
    return await("state", "finished")["read"];
  };
  drop("a", numbered(0, 3));
  drop("b", numbered(3, 5));
  define(prompt_chain({}, "mode: once").yaml());
  launch();
  EXPECT_EQ(read_in_a_run(), 5);
  EXPECT_EQ(read_in_a_run(), 0);
  EXPECT_EQ(post("p/reset", {{"files", {"b"}}})["files"].size(), 1);
  EXPECT_EQ(read_in_a_run(), 2);
  post("p/reset");
  EXPECT_EQ(read_in_a_run(), 5);

  end_daemon(SIGTERM);
  launch();
  EXPECT_EQ(get("p")["state"], "finished");
  std::vector<int> reads;
  for (const Json& run : get("p/history")) reads.push_back(run.at("read"));
  EXPECT_EQ(reads, (std::vector{5, 2, 0, 5}));
}

TEST_F(Supervision, RunsOnItsSchedule) {
  drop("a", numbered(0, 3));
  launch();
  // In this zone the next minute starts within three seconds.
  const auto offset = 59 - (absl::ToUnixSeconds(absl::Now()) + 2) % 60;
  define(prompt_chain(
             {}, fmt::format("schedule: '* * * * *'\nschedule_zone: Fixed/UTC+00:00:{:02}", offset))
             .yaml());
  const Json waiting = post("p/start");
  EXPECT_EQ(waiting["state"], "scheduled");
  EXPECT_THAT(output(), IsEmpty());
  EXPECT_TRUE(wait_until([&] { return !output().empty(); }, kDeadline + 60s));
  EXPECT_GT(await("state", "scheduled")["next_run"], waiting["next_run"]);
  EXPECT_GE(get("p/history")[0]["started"], waiting["next_run"]);
  EXPECT_EQ(output("n"), numbers(0, 3));
}

TEST_F(Supervision, ResumesAScheduledRunThatWasCutShort) {
  drop("a", numbered(0, 3));
  serve(prompt_chain({script("while not os.path.exists('go'): time.sleep(0.01)")},
                     "schedule: '@yearly'"));
  post("p/start", {{"mode", "once"}});
  await("state", "running");
  end_daemon(SIGKILL);
  place("go", "");
  launch();
  await("state", "scheduled");
  EXPECT_EQ(output("n"), numbers(0, 3));
}

TEST_F(Supervision, ResumesAfterARestartAndAKill) {
  serve(prompt_chain());
  int count = 0;
  for (const int signal : {SIGTERM, SIGKILL}) {
    drop(std::to_string(count), numbered(count, count + 2));
    const pid_t worker = await("read", 2).at("pid");
    EXPECT_EQ(end_daemon(signal), signal == SIGTERM ? 0 : 128 + SIGKILL);
    EXPECT_TRUE(wait_until([&] { return is_gone(worker); }));
    EXPECT_THAT(ask({"status"}).err, HasSubstr("no daemon is running"));
    launch();
    await("state", "running");
    count += 2;
  }
  EXPECT_EQ(await_output(4), numbers(0, 4));
}

TEST_F(Supervision, LosesAndRepeatsNothingWhenKilledUnderLoad) {
  constexpr int kFiles = 40;
  constexpr int kEach = 1000;
  // The pauses make the work outlast several checkpoints, without using a core.
  Chain chain = prompt_chain({script(R"(n = record.value['n']
if n % 100 == 0:
  time.sleep(0.008)
  error.write(record, 'round')
  continue
record.value['count'] = state['count'] = state.get('count', 0) + 1)")});
  chain.sink = "path: out\nmax_records: 700";
  for (int file = 0; file < kFiles; ++file)
    drop(fmt::format("{:02}", file), numbered(file * kEach, (file + 1) * kEach));
  serve(chain);

  std::mt19937 random(7);
  for (int round = 0; round < 6; ++round) {
    const pid_t worker = await("state", "running").at("pid");
    // Early in a run, or about when it takes a checkpoint.
    std::this_thread::sleep_for(1ms * (random() % 200) + (round % 3 == 0 ? 0ms : 1000ms));
    if (round % 2 == 0) {
      ::kill(worker, SIGKILL);
      await([&](const Json& status) { return status.value("pid", 0) != worker; });
    } else {
      end_daemon(SIGKILL);
      launch();
    }
  }
  post("p/stop");
  post("p/start", {{"mode", "once"}});
  await("state", "finished");

  std::string written;
  Strings rejected;
  for (int n = 0, count = 0; n < kFiles * kEach; ++n) {
    if (n % 100 == 0) rejected.push_back(fmt::format(R"({{"n":{}}})", n));
    if (n % 100 != 0) written += fmt::format("{{\"n\":{},\"count\":{}}}\n", n, ++count);
  }
  EXPECT_TRUE(published_text(folder / "out") == written);
  EXPECT_EQ(errors("record"), rejected);
  EXPECT_THAT(hidden_files(folder / "out"), IsEmpty());
}

TEST_F(Supervision, TakesParametersFromTheRequestThenTheEnvironmentFile) {
  drop("a", numbered(0, 1));
  place("site.yml", "a: common\nb: common\nc: common\nunused: 1\np: {b: own, c: own}\n");
  define(tagging("${a} ${b} ${c} ${d}", "parameters: {a: x, b: x, c: x, d: x}").yaml());
  launch({"--environment", "site.yml"});
  EXPECT_THAT(attempt("POST", "p/start", {{"parameters", {{"e", 1}}}}), StartsWith("422"));
  post("p/start", {{"parameters", {{"c", 7}}}});
  await("read", 1);
  end_daemon(SIGTERM);
  drop("b", numbered(1, 2));
  launch({"--environment", "site.yml"});
  await("read", 1);
  post("p/stop");
  EXPECT_EQ(output("tag"), Strings(2, "common own 7 x"));
}

TEST_F(Supervision, GoesOnWhereRunLeftOff) {
  drop("a", numbered(0, 3));
  define(prompt_chain({}, "mode: once").yaml());
  ASSERT_EQ(headrace({"run", "p.yaml"}).code, 0);
  drop("b", numbered(3, 5));
  launch();
  post("p/start");
  EXPECT_EQ(await("state", "finished")["read"], 2);
  EXPECT_EQ(output("n"), numbers(0, 5));
}

TEST_F(Supervision, TakesOverAValidChangeAndRefusesAnother) {
  auto feed = [&, count = 0]() mutable {
    const int before = await("state", "running").at("read");
    drop(std::to_string(count), numbered(count, count + 1));
    ++count;
    await("read", before + 1);
  };
  serve(tagging("one"));
  feed();
  const Json first = get("p")["pid"];
  define(tagging("two").yaml());
  const Json second =
      await([&](const Json& now) { return now.value("pid", first) != first; })["pid"];
  feed();

  call("PUT", "p/source",
       {{"source", tagging("two").yaml() + "# note\n"}, {"revision", get("p/source")["revision"]}});
  define(tagging("${oops(}").yaml());
  const Json refusing = await([](const Json& status) { return status.contains("refused"); });
  EXPECT_THAT(refusing["refused"].value("error", ""), StartsWith("p.yaml:"));
  EXPECT_EQ(refusing["pid"], second);
  feed();

  // A change while the daemon is down counts too, and is what a faulty one falls back to.
  end_daemon(SIGTERM);
  define(tagging("three").yaml());
  launch();
  EXPECT_FALSE(await("state", "running").contains("refused"));
  end_daemon(SIGKILL);
  define("stages: [");
  launch();
  EXPECT_TRUE(get("p").contains("refused"));
  feed();
  post("p/stop");
  EXPECT_EQ(output("tag"), (Strings{"one", "two", "two", "three"}));
}

// For that process alone. Returns 0 on success.
int set_disk_full(pid_t process, bool is_full) {
  rlimit limit{};
  ::getrlimit(RLIMIT_FSIZE, &limit);
  if (is_full) limit.rlim_cur = 1;
  return ::prlimit(process, RLIMIT_FSIZE, &limit, nullptr);
}

TEST_F(Supervision, PausesWhileNothingCanBeWritten) {
  serve(prompt_chain());
  const pid_t worker = await("state", "running").at("pid");
  // The daemon's own log and records cannot be written either.
  ASSERT_EQ(set_disk_full(server->id(), true), 0);
  ASSERT_EQ(set_disk_full(worker, true), 0);
  drop("a", numbered(0, 100));
  EXPECT_THAT(await("state", "paused").value("reason", ""), HasSubstr("File too large"));
  EXPECT_TRUE(wait_until([&] {
    const Json history = get("p/history");
    return history.size() > 1 || history[0]["attempts"] > 1;
  }));
  EXPECT_EQ(get("p")["state"], "paused");

  ASSERT_EQ(set_disk_full(server->id(), false), 0);
  EXPECT_EQ(await_output(100), numbers(0, 100));
  await("state", "running");
}

TEST_F(Supervision, SavesInMidRunWhatAFullDiskRefused) {
  serve(prompt_chain());
  const pid_t worker = await("state", "running").at("pid");
  ASSERT_EQ(set_disk_full(server->id(), true), 0);
  define(prompt_chain().yaml() + "\n# the last good one");
  EXPECT_TRUE(wait_until([&] { return dump(get("p/logs")).contains("File too large"); }));

  ASSERT_EQ(set_disk_full(server->id(), false), 0);
  EXPECT_TRUE(wait_until(
      [&] { return read_text(folder / "state/p/daemon.json").contains("the last good one"); }));
  EXPECT_EQ(get("p")["pid"], worker);
}

TEST_F(Supervision, PausesForADeadDestinationWithoutUsingUpItsRetries) {
  place("out", "not a folder");
  drop("a", numbered(0, 3));
  serve(prompt_chain({script("if os.path.exists('fail'): os.remove('fail'); os._exit(3)")},
                     "max_retries: 1"));
  EXPECT_THAT(await("state", "paused").value("reason", ""), HasSubstr("/out"));
  EXPECT_TRUE(wait_until([&] { return get("p/history")[0]["attempts"] > 1; }));
  place("fail", "");
  await("state", "retrying");
  fs::remove(folder / "out");
  EXPECT_EQ(await_output(3), numbers(0, 3));
  await("state", "running");
}

TEST_F(Supervision, GivesUpOnBadScriptsWhichHarmNobodyElse) {
  struct Case {
    std::string name;
    std::string stage;
    std::string reason;
  };
  const std::vector<Case> cases{
      {"endless", script("while True: time.sleep(0.001)", "time_limit: 200ms"), "time_limit"},
      {"crashing", script("os.kill(os.getpid(), 1)"), "signal 1"},
      {"garbling", script("os.write(3, b'log 0 {\\n'); time.sleep(20)"), "makes no sense"}};
  drop("a", numbered(0, 3));
  serve(prompt_chain());
  const Json worker = await("state", "running")["pid"];
  for (const Case& bad : cases) {
    define(prompt_chain({bad.stage}, "max_retries: 1").yaml(), bad.name);
    post(bad.name + "/start");
  }
  for (const Case& bad : cases) {
    EXPECT_THAT(await("state", "failed", bad.name).value("reason", ""), HasSubstr(bad.reason));
    EXPECT_EQ(get(bad.name + "/history")[0]["attempts"], 2) << bad.name;
  }
  drop("b", numbered(3, 5));
  EXPECT_EQ(await("read", 5)["pid"], worker);
}

TEST_F(Supervision, EndsAStuckWorkerAndWhatItStartedWithTheDaemon) {
  drop("a", numbered(0, 1));
  serve(prompt_chain({script(R"(child = os.posix_spawnp('sleep', ['sleep', '100'], {})
with open('.child', 'w') as file: file.write(str(child))
os.rename('.child', 'child')
time.sleep(100))")}));
  const pid_t worker = await("state", "running").at("pid");
  ASSERT_TRUE(wait_until([&] { return exists(folder / "child"); }));
  end_daemon(SIGKILL);
  EXPECT_TRUE(wait_until(
      [&] { return is_gone(worker) && is_gone(std::stoi(read_text(folder / "child"))); }));
}

TEST_F(Supervision, ReportsADamagedRecordAndServesTheRest) {
  write_text(folder / "state/q/daemon.json", "{");
  define(prompt_chain().yaml(), "q");
  serve(prompt_chain());
  EXPECT_THAT(await("state", "failed", "q").value("reason", ""), HasSubstr("damaged"));
  await("state", "running");
}

}  // namespace
}  // namespace headrace::test
