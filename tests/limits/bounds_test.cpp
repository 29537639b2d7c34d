// The limits of docs/limits.md past which something waits or is left out, each from both sides.
#include <fmt/format.h>
#include <poll.h>
#include <re2/re2.h>
#include <sys/socket.h>

#include <csignal>

#include "database/reader_pool.h"
#include "tests/daemon/daemon_test.h"
#include "tests/support/program_test.h"

namespace headrace::test {
namespace {

class Bounds : public DaemonTest {
 protected:
  // Of so many posts, which are told to send their body and never do.
  static std::size_t posts_served(std::size_t count, const std::string& url,
                                  const std::string& path, const std::string& token) {
    const std::string head = fmt::format(
        "POST {} HTTP/1.1\r\nAuthorization: Bearer {}\r\nExpect: 100-continue\r\n"
        "Content-Length: 2\r\n\r\n",
        path, token);
    std::vector<Descriptor> sockets;
    const auto is_answered = [&](std::chrono::milliseconds patience) {
      pollfd last{sockets.back().get(), POLLIN, 0};
      return ::poll(&last, 1, static_cast<int>(patience.count())) == 1;
    };
    std::size_t served = 0;
    while (sockets.size() < count) {
      ::send(sockets.emplace_back(connect_to(url)).get(), head.data(), head.size(), MSG_NOSIGNAL);
      if (is_answered(std::chrono::seconds(1))) ++served;
    }
    sockets.erase(sockets.begin());
    EXPECT_TRUE(is_answered(kDeadline));
    return served;
  }

  // How many the daemon keeps of so many error records.
  std::size_t errors_kept(std::size_t count, std::size_t bytes) {
    const std::string name = fmt::format("p{}", count);
    put(name + "/a", as_lines(Strings(count, std::string(bytes, 'x'))));
    define(
        Route{.source = "type: directory\nformat: text\npath: in/" + name, .sink = "type: to_error"}
            .yaml(),
        name);
    post(name + "/start");
    await("errors", count, name);
    return get(name + "/errors").size();
  }
};

TEST_F(Bounds, ConnectionsToHttp) {
  const std::string token(16, 'q');
  save(Route{.source = "type: http\nlisten: 127.0.0.1:0\nformat: json\ntoken: " + token}.yaml());
  const ChildProcess run = start({"run", "pipeline.yaml"});
  std::string url;
  ASSERT_TRUE(wait_until([&] {
    return RE2::PartialMatch(run.err(), R"((http://127\.0\.0\.1:\d+)\D)", &url);
  })) << run.err();
  EXPECT_EQ(posts_served(65, url, "/", token), 64);
}

TEST_F(Bounds, ConnectionsToTheDaemon) {
  launch();
  EXPECT_EQ(posts_served(49, endpoint.url, "/api/v1/validate", endpoint.token), 48);
}

TEST_F(Bounds, ConnectionsOfAQuery) {
  using database::ReaderPool;
  write_text(folder / "a.db", "");
  ReaderPool pool(database::Address::of_sqlite(folder / "a.db"));
  const std::function<void(int)> read_at_once = [&](int count) {
    if (count == 0) return;
    pool.read(ReaderPool::Clock::now(),
              [&](database::Connection& /*connection*/) { read_at_once(count - 1); });
  };
  EXPECT_NO_THROW(read_at_once(8));
  EXPECT_THROW(read_at_once(9), ReaderPool::TimeIsUp);
}

TEST_F(Bounds, FieldsThatDriftKnows) {
  const auto alerts_with = [&](int count, const std::string& name) {
    Json record;
    for (const std::string& field : ids(0, count)) record[field] = 0;
    put(name, dump(record) + '\n');
    return run({.rest = "rules: {shape: {type: drift}}"}).summary.at("alerts").size();
  };
  EXPECT_EQ(alerts_with(9'999, "a"), 0);
  EXPECT_EQ(alerts_with(10'000, "b"), 1);
  EXPECT_EQ(alerts_with(10'001, "c"), 0);
}

TEST_F(Bounds, AnErrorsMessage) {
  const std::string longest(2000, 'x');
  put("a", as_lines({longest, longest + 'x'}));
  run({.source = "format: text",
       .stages = {"type: python\nscript: |\n  for r in records: error.write(r, r.value['text'])"}});
  EXPECT_EQ(errors("message"), (Strings{longest, longest + "…"}));
}

TEST_F(Bounds, AnAlertsText) {
  const std::string longest(1000, 'x');
  const auto alert_for = [&](const std::string& text) {
    put("a", text + '\n');
    const Chain chain{.source = "format: text",
                      .rest = "rules: {r: {condition: '${true}', alert: '${record.text}'}}"};
    return run(chain, {.fresh = true}).summary.at("alerts").at(0).at("text");
  };
  EXPECT_EQ(alert_for(longest), longest);
  EXPECT_EQ(alert_for(longest + 'x'), longest + "…");
}

TEST_F(Bounds, RunsInTheHistory) {
  const auto history_after_a_run = [&] {
    post("p/start");
    await("state", "finished");
    return get("p/history").size();
  };
  define(Chain{.rest = "mode: once"}.yaml());
  launch();
  history_after_a_run();
  end_daemon(SIGTERM);
  Json record = Json::parse(read_text(folder / "state/p/daemon.json"));
  record["history"] = Json::array_t(99, record.at("history").at(0));
  write_text(folder / "state/p/daemon.json", dump(record));
  launch();
  EXPECT_EQ(history_after_a_run(), 100);
  EXPECT_EQ(history_after_a_run(), 100);
}

TEST_F(Bounds, LogLines) {
  drop("a", numbered(0, 1001));
  serve(prompt_chain({script("log.info('a line')")}, "mode: once"));
  await("state", "finished");
  const Json lines = get("p/logs");
  EXPECT_EQ(lines.size(), 1000);
  EXPECT_GT(lines.at(0).at("number"), 1);
}

TEST_F(Bounds, ErrorRecords) {
  launch();
  EXPECT_EQ(errors_kept(100, 1), 100);
  EXPECT_EQ(errors_kept(101, 1), 100);
  EXPECT_EQ(errors_kept(8, 1'000'000), 8);
  EXPECT_EQ(errors_kept(9, 1'000'000), 8);
}

}  // namespace
}  // namespace headrace::test
