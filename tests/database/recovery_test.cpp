// Loads that are interrupted at random moments, by a kill or by a restart of the server.
#include <csignal>
#include <random>

#include "tests/database/database_test.h"

namespace headrace::test {
namespace {

constexpr int kFiles = 100;
constexpr int kRowsPerFile = 100;

class DatabaseKillTest : public DatabaseTest {
 protected:
  // The tables have no key, so a repeated row would go in.
  void prepare_load() {
    sql("CREATE TABLE t (id integer CHECK (id % 97 <> 0)); CREATE TABLE every (id integer)");
    for (int file = 0; file < kFiles; ++file) {
      put(fmt::format("{:03}.json", file),
          as_lines(id_records(file * kRowsPerFile, (file + 1) * kRowsPerFile)));
    }
    save({.sink = table("t"),
          .errors = "type: local_fs\npath: errors\nmax_records: 1",
          .more_stages = "every:\n  inputs: [source]\n" + indented(table("every"), 2)});
  }
  std::unique_ptr<ChildProcess> launch_load() { return launch({"--checkpoint-interval", "0"}); }

  // Timed from a checkpoint's error file, so that it is in mid-run on a machine of any speed.
  // False if the run ended first.
  bool await_a_random_moment(ChildProcess& run) {
    const auto files = [&] { return published_files(folder / "errors").size(); };
    const std::size_t wanted = files() + 1 + random_() % 4;
    EXPECT_TRUE(wait_until([&] { return run.has_ended() || files() >= wanted; })) << run.err();
    std::this_thread::sleep_for(std::chrono::microseconds(random_() % 8000));
    return !run.has_ended() && !HasFailure();
  }

  void expect_each_row_once() {
    Strings accepted;
    Strings refused;
    for (int id = 0; id < kFiles * kRowsPerFile; ++id) {
      if (id % 97 == 0) refused.push_back(id_records(id, id + 1)[0]);
      if (id % 97 != 0) accepted.push_back(std::to_string(id));
    }
    EXPECT_TRUE(same_lines(sql("SELECT id FROM t ORDER BY id"), accepted));
    EXPECT_TRUE(same_lines(sql("SELECT id FROM every ORDER BY id"), ids(0, kFiles * kRowsPerFile)));
    EXPECT_TRUE(same_lines(errors("record"), refused));
    EXPECT_THAT(hidden_files(folder / "errors"), IsEmpty());
  }

 private:
  std::mt19937 random_{1};
};

TEST_P(DatabaseKillTest, ARerunInsertsNothingTwice) {
  prepare_load();
  int interruptions = 0;
  while (interruptions < 20) {
    const auto run = launch_load();
    if (!await_a_random_moment(*run)) break;
    run->signal(++interruptions % 5 == 0 ? SIGTERM : SIGKILL);
    ASSERT_THAT(run->wait(), ::testing::AnyOf(0, 128 + SIGKILL)) << run->err();
  }
  EXPECT_GT(interruptions, 0);
  finish();
  expect_each_row_once();
}

INSTANTIATE_TEST_SUITE_P(Drivers, DatabaseKillTest, kAllDrivers, driver_name);

class DatabaseRestartTest : public DatabaseKillTest {
 protected:
  Server& server() override { return server_; }

  // The run is held meanwhile, since it might finish before the server's script has begun.
  void take_server_from(ChildProcess& run, bool crash) {
    run.signal(SIGSTOP);
    crash ? server_.crash() : server_.stop();
    run.signal(SIGCONT);
  }

 private:
  Server server_{"postgres"};
};

TEST_P(DatabaseRestartTest, ALoadGoesOnByItself) {
  prepare_load();
  const auto run = launch_load();
  int restarts = 0;
  while (restarts < 3 && await_a_random_moment(*run)) {
    take_server_from(*run, ++restarts % 2 == 1);
    server().start();
  }
  EXPECT_GT(restarts, 0);
  ASSERT_EQ(run->wait(), 0) << run->err();
  EXPECT_EQ((Ran{nlohmann::ordered_json::parse(run->out()), ""}.counts()),
            "10000 read, 19896 written, 104 errors, 0 dropped");
  expect_each_row_once();
  expect_hidden(login.password, run->out() + run->err());
}

TEST_P(DatabaseRestartTest, ALoadThatEndsDuringTheOutageInsertsNothingTwice) {
  prepare_load();
  for (const int signal : {SIGTERM, SIGKILL, SIGKILL}) {
    const auto run = launch_load();
    ASSERT_TRUE(await_a_random_moment(*run)) << run->err();
    take_server_from(*run, true);
    if (signal == SIGTERM) {
      ASSERT_TRUE(wait_until([&] { return run->err().contains("again"); }));
    }
    run->signal(signal);
    EXPECT_EQ(run->wait(), signal == SIGTERM ? 0 : 128 + SIGKILL) << run->err();
    server().start();
  }
  finish();
  expect_each_row_once();
}

TEST_P(DatabaseRestartTest, AQueryAndALookupGoOnByThemselves) {
  sql("CREATE TABLE t (id integer PRIMARY KEY); INSERT INTO t VALUES (0), (1)");
  save({.source = stage("database_query") + "table: t\ncursor: [id]\npoll_interval: 20ms",
        .stages = {stage("database_lookup") + "query: SELECT id FROM t WHERE id = :id\n"
                                              "parameters: {id: '${record.id}'}\ninto: /found"},
        .sink = "type: local_fs\npath: out\nmax_records: 1"});
  const auto run = launch({"--follow", "--checkpoint-interval", "10"});
  ASSERT_TRUE(wait_until([&] { return output("id") == ids(0, 2); })) << run->err();
  server().crash();
  server().start();
  sql("INSERT INTO t VALUES (2), (3)");
  EXPECT_TRUE(wait_until([&] { return output("id") == ids(0, 4); })) << run->err();
  stop(*run);
  EXPECT_THAT(errors("message"), IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Drivers, DatabaseRestartTest, kServerDrivers, driver_name);

}  // namespace
}  // namespace headrace::test
