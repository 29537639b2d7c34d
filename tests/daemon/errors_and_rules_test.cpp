#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <csignal>

#include "tests/daemon/daemon_test.h"

namespace headrace::test {
namespace {

using ::testing::ElementsAre;
using ::testing::StartsWith;

// Takes one request at a time, when the test asks for it.
class MockWebhook {
 public:
  MockWebhook() { ::listen(socket_.get(), 8); }

  std::string url() const {
    sockaddr_in address{};
    socklen_t size = sizeof address;
    ::getsockname(socket_.get(), reinterpret_cast<sockaddr*>(&address), &size);
    return fmt::format("http://127.0.0.1:{}", ntohs(address.sin_port));
  }

  // Returns the request, whose body is a flat JSON object.
  std::string answer(int status) const {
    const Descriptor peer(::accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    std::string request;
    for (char c = 0; c != '}' && ::recv(peer.get(), &c, 1, 0) == 1;) request += c;
    const std::string response = fmt::format("HTTP/1.1 {} -\r\nContent-Length: 0\r\n\r\n", status);
    ::send(peer.get(), response.data(), response.size(), MSG_NOSIGNAL);
    return request;
  }

 private:
  Descriptor socket_ = loopback_socket();
};

class Alerts : public DaemonTest {
 protected:
  // By rule, once there are so many.
  Json await_alerts(std::size_t count) {
    await([&](const Json& status) { return status.at("alerts").size() == count; });
    Json by_rule;
    for (const Json& alert : get("p/alerts")) by_rule[alert.value("rule", "")] = alert;
    return by_rule;
  }
};

TEST_F(Alerts, ComeFromTheRunsFigures) {
  drop("a", numbered(0, 8) + "bad\nworse\n");
  serve(prompt_chain({}, R"(rules:
  two: {type: errors, threshold: 2, alert: '${404}'}
  three: {type: errors, threshold: 3}
  share: {type: errors, threshold: 20%, min_records: 10}
  quiet: {type: idle, period: 300ms}
  silent: {type: idle, period: 1h}
  slow: {type: throughput, below: 1000, period: 300ms}
  fast: {type: throughput, above: 1000, period: 300ms})"));
  Json alerts = await_alerts(4);
  EXPECT_EQ(alerts["two"]["text"], "404: 2 of 10 records were rejected");
  EXPECT_EQ(alerts["share"]["matches"], 2);
  EXPECT_THAT(alerts["quiet"].value("text", ""), StartsWith("no record for"));
  EXPECT_THAT(alerts["slow"].value("text", ""), HasSubstr("records a second"));
}

TEST_F(Alerts, TellOfDriftAlsoBetweenRuns) {
  auto drift_in = [&, files = 0](const std::string& records) mutable {
    put(std::to_string(++files), records + '\n');
    const Json alerts = run({.rest = "rules: {shape: {type: drift}}"}).summary.at("alerts");
    return alerts.empty() ? "" : alerts[0].value("text", "");
  };
  EXPECT_EQ(drift_in(R"({"a":1,"b":{"c":"x"},"list":[]})"), "");
  EXPECT_EQ(drift_in(R"({"b":{"c":null},"a":1.5,"list":[{"x":1}]})"), "");
  EXPECT_EQ(drift_in(R"({"a":1,"b":{"c":"x","d":1},"list":[]})"), "/b/d was added");
  EXPECT_EQ(drift_in(R"({"b":{"c":"x"},"list":[]})"), "/a was removed");
  EXPECT_THAT(drift_in(R"({"b":{"c":true},"list":[]})"), StartsWith("/b/c changed from"));
  EXPECT_EQ(drift_in(R"({"b":{"c":true},"list":[]})"), "");
}

TEST_F(Alerts, ReachTheWebhookOnceUntilDismissed) {
  const MockWebhook hook;
  drop("a", numbered(1, 3));
  serve(prompt_chain(
      {}, fmt::format(R"(rules: {{any: {{condition: '${{true}}', alert: 'got ${{record.n}}'}}}}
webhooks:
  - url: {}/hook?key=${{env:get('TEST_SECRET')}}
    headers: ["X-Key: ${{env:get('TEST_SECRET')}}"])",
                      hook.url())));
  const std::string first = hook.answer(503);
  EXPECT_THAT(first, StartsWith(fmt::format("POST /hook?key={} ", kSecret)));
  EXPECT_THAT(first, HasSubstr(fmt::format("X-Key: {}", kSecret)));
  EXPECT_THAT(first, HasSubstr(R"("text":"got 1")"));
  EXPECT_THAT(hook.answer(200), HasSubstr(R"("pipeline":"p")"));
  const std::string logs = dump(get("p/logs"));
  EXPECT_THAT(logs, HasSubstr("alert: got 1"));
  EXPECT_THAT(logs, HasSubstr("status 503"));
  EXPECT_THAT(logs, Not(HasSubstr(kSecret)));

  end_daemon(SIGTERM);
  drop("b", numbered(3, 5));
  launch();
  await("read", 2);
  EXPECT_EQ(await_alerts(1)["any"]["samples"][0], (Json{{"n", 1}}));
  EXPECT_THAT(dump(get("p/logs")), Not(HasSubstr("alert:")));

  // The very next batch counts.
  call("DELETE", "p/alerts/any");
  EXPECT_EQ(get("p/alerts"), Json::array());
  drop("c", numbered(5, 6));
  EXPECT_THAT(hook.answer(500), HasSubstr(R"("text":"got 5")"));
  end_daemon(SIGKILL);
  launch();
  EXPECT_THAT(hook.answer(200), HasSubstr(R"("text":"got 5")"));
}

using ErrorFiles = DaemonTest;

TEST_F(ErrorFiles, FeedAnotherPipeline) {
  fs::create_directory(folder / "errors");
  define(R"(version: 1
stages:
  rejected: {type: directory, path: errors, format: json}
  unwrap: {type: expression, inputs: [rejected], fields: {/n: '${record.record.n}'}}
  kept: {type: local_fs, inputs: [unwrap], path: second, max_idle: 1ms})",
         "q");
  drop("a", numbered(0, 5));
  serve(prompt_chain({"type: filter\ncondition: ${true}\npreconditions: ['${record.n < 3}']"}));
  post("q/start");
  EXPECT_EQ(await_output(2, "second"), numbers(3, 5));
}

class Replay : public DaemonTest {
 protected:
  // `gate` feeds `a`, and through `check` also `b`. Each rejects from its parameter upwards.
  static constexpr const char* kFanOut = R"(version: 1
max_errors: 100%
parameters: {gate: 99, check: 99}
stages:
  source: {type: directory, path: in, format: json}
  gate: {type: filter, inputs: [source], condition: '${true}', preconditions: ['${record.n < gate}']}
  check: {type: filter, inputs: [gate], condition: '${true}', preconditions: ['${record.n < check}']}
  a: {type: local_fs, inputs: [gate], path: a}
  b: {type: local_fs, inputs: [check], path: b})";

  // How many records it read.
  int fan_out(const std::string& command, int gate, int check) {
    save(kFanOut);
    const Exit exit =
        headrace({command, "pipeline.yaml", "--json", "-p", fmt::format("gate={}", gate), "-p",
                  fmt::format("check={}", check)});
    EXPECT_EQ(exit.code, 0) << exit.err;
    return Json::parse(exit.out).at("read");
  }
};

TEST_F(Replay, ReachesOnlyTheBranchesThatLackTheRecord) {
  put("a", numbered(0, 6));
  EXPECT_EQ(fan_out("run", 5, 2), 6);
  EXPECT_EQ(fan_out("replay", 5, 3), 4);
  EXPECT_EQ(fan_out("replay", 9, 9), 3);
  EXPECT_EQ(fan_out("replay", 9, 9), 0);
  EXPECT_EQ(fan_out("run", 9, 9), 0);
  EXPECT_EQ(published_field(folder / "a", "n"), numbers(0, 6));
  EXPECT_EQ(published_field(folder / "b", "n"), numbers(0, 6));
}

TEST_F(Replay, KeepsItsRouteWhenAnEarlierStageRejectsIt) {
  put("a", numbered(0, 1));
  fan_out("run", 9, 0);
  fan_out("replay", 0, 9);
  fan_out("replay", 9, 9);
  EXPECT_EQ(published_field(folder / "a", "n"), numbers(0, 1));
  EXPECT_EQ(published_field(folder / "b", "n"), numbers(0, 1));
}

TEST_F(Replay, SendsEachOnceAcrossAKill) {
  put("a", numbered(0, 60));
  save(prompt_chain({script("raise ValueError()")}).yaml());
  headrace({"run", "pipeline.yaml"});
  // A checkpoint falls between the pause and the kill.
  save(prompt_chain({script(R"(n = record.value['n']
if n == 5 and not os.path.exists('killed'): time.sleep(1.1)
if n == 50 and not os.path.exists('killed'): open('killed', 'w'); time.sleep(0.2); os.kill(os.getpid(), 9))")})
           .yaml());
  EXPECT_EQ(headrace({"replay", "pipeline.yaml"}).code, 128 + SIGKILL);
  EXPECT_LT(Json::parse(headrace({"replay", "pipeline.yaml", "--json"}).out)["read"], 60);
  EXPECT_EQ(output("n"), numbers(0, 60));
  EXPECT_THAT(published_files(folder / ".headrace/pipeline/originals"), IsEmpty());
}

TEST_F(Replay, UsesTheUnmaskedOriginalWhileThePipelineGoesOn) {
  const std::string mask = "type: field_masker\nmasks: [{fields: [/card]}]";
  drop("a", "{\"n\":0,\"card\":\"4111222233334444\"}\n");
  serve(prompt_chain({script("raise ValueError()"), mask}));
  await("errors", 1);
  define(prompt_chain({script("record.value['bank'] = record.value['card'][:4]"), mask}).yaml());
  EXPECT_EQ(post("p/replay")["written"], 1);
  EXPECT_EQ(post("p/replay")["read"], 0);
  EXPECT_EQ(output("bank"), Strings{"4111"});
  await("state", "running");
}

using Reset = PipelineTest;

TEST_F(Reset, ForgetsOnlyTheChosenFiles) {
  put("a.json", numbered(0, 2));
  put("b.json", numbered(2, 4));
  save(Chain().yaml());
  headrace({"run", "pipeline.yaml"});
  EXPECT_EQ(headrace({"reset", "pipeline.yaml", "--file", "c*"}).code, 2);
  EXPECT_EQ(headrace({"reset", "pipeline.yaml", "--file", "b*"}).code, 0);
  headrace({"run", "pipeline.yaml"});
  EXPECT_EQ(output("n"), (Strings{"0", "1", "2", "3", "2", "3"}));
}

class Events : public DaemonTest {
 protected:
  static std::string yaml(const std::string& middle) {
    return fmt::format(R"(version: 1
stages:
  source: {{type: directory, path: in, format: json}}
  middle:
    inputs: [source]
{}
  sink: {{type: local_fs, inputs: [middle], path: out, max_records: 2}}
  opened: {{type: local_fs, inputs: [source.events], path: origin}}
  closed: {{type: local_fs, inputs: [sink.events], path: closed}}
  end: {{type: finish, inputs: [source.events], condition: "${{record.type == 'no-more-data'}}"}})",
                       indented(middle, 4));
  }

  void expect_each_event_once(int files) {
    Strings wanted;
    for (int file = 0; file < files; ++file)
      wanted.insert(wanted.end(), {"new-file", "finished-file"});
    wanted.emplace_back("no-more-data");
    EXPECT_EQ(published_field(folder / "origin", "type"), wanted);
    Strings names;
    for (const fs::path& file : published_files(folder / "out")) names.push_back(file.filename());
    Strings closed = published_field(folder / "closed", "filepath");
    for (std::string& path : closed) path = fs::path(path).filename();
    EXPECT_EQ(closed, names);
  }
};

TEST_F(Events, AreLinkedAndFinishAFollowingPipeline) {
  drop("a", numbered(0, 3));
  drop("b", numbered(3, 5));
  define(yaml("type: filter\ncondition: ${true}"));
  launch();
  post("p/start");
  await("state", "finished");
  EXPECT_EQ(get("p/history")[0]["mode"], "follow");
  EXPECT_EQ(output("n"), numbers(0, 5));
  EXPECT_THAT(published_field(folder / "closed", "type"),
              ElementsAre("file-closed", "file-closed", "file-closed"));
  expect_each_event_once(2);
}

TEST_F(Events, ComeOnceAcrossAKill) {
  constexpr int kFiles = 60;
  for (int file = 0; file < kFiles; ++file)
    drop(fmt::format("{:02}", file), numbered(file, file + 1));
  define(yaml(script(R"(n = record.value['n']
if n == 5 and not os.path.exists('killed'): time.sleep(1.1)
if n == 50 and not os.path.exists('killed'): open('killed', 'w'); time.sleep(0.2); os.kill(os.getpid(), 9))")));
  launch();
  post("p/start");
  EXPECT_LT(await("state", "finished")["read"], kFiles);
  EXPECT_EQ(output("n"), numbers(0, kFiles));
  expect_each_event_once(kFiles);
}

}  // namespace
}  // namespace headrace::test
