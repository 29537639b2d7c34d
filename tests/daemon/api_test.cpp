#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <sys/socket.h>

#include <array>
#include <csignal>
#include <future>

#include "tests/daemon/daemon_test.h"

namespace headrace::test {
namespace {

using ::testing::ContainsRegex;
using ::testing::StartsWith;

constexpr const char* kCard = "4111222233334444";

class Api : public DaemonTest {
 protected:
  // All that the daemon sends until it hangs up.
  std::string exchange(const std::string& request) {
    const Descriptor socket = connect_to(endpoint.url);
    ::send(socket.get(), request.data(), request.size(), MSG_NOSIGNAL);
    std::string answer;
    std::array<char, 4096> block{};
    for (ssize_t got = 0; (got = ::recv(socket.get(), block.data(), block.size(), 0)) > 0;)
      answer.append(block.data(), got);
    return answer;
  }

  // Drops this text again and again, until the one who waits for records has some.
  void feed_until(std::string_view text, const std::function<bool()>& is_done) {
    ASSERT_TRUE(wait_until([&] {
      drop(std::to_string(++files_), text);
      std::this_thread::sleep_for(std::chrono::milliseconds(30));
      return is_done();
    }));
  }

  Json get_while_feeding(const std::string& path, std::string_view text) {
    auto answer = std::async(std::launch::async, [&] { return get(path); });
    feed_until(text, [&] {
      return answer.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    return answer.get();
  }

 private:
  int files_ = 0;
};

TEST_F(Api, HoldsEveryRouteToItsDocument) {
  define(prompt_chain().yaml());
  launch();
  const Json document = get("/api/v1/openapi.json");
  EXPECT_EQ(document, Json::parse(read_text(fs::path(HEADRACE_SOURCE_DIR) / "docs/openapi.json")))
      << "run scripts/generate-docs";

  const std::string full = endpoint.token;
  const std::string read_only = read_text(folder / "state/read_token");
  for (const auto& [pattern, operations] : document.at("paths").items()) {
    const std::string path =
        absl::StrReplaceAll(pattern, {{"{name}", "absent"}, {"{", ""}, {"}", ""}});
    for (const std::string method : {"GET", "POST", "PUT", "DELETE"}) {
      SCOPED_TRACE(fmt::format("{} {}", method, path));
      const auto with = [&](const std::string& token) {
        endpoint.token = token;
        return attempt(method, path);
      };
      const Json operation = operations.value(absl::AsciiStrToLower(method), Json());
      if (operation.is_null()) {
        EXPECT_THAT(with(full), StartsWith("405"));
        continue;
      }
      const std::size_t tokens = operation.at("security").size();
      EXPECT_THAT(with(full), Not(ContainsRegex("^(401|403|405|5)|no such route")));
      EXPECT_EQ(with(read_only).starts_with("403"), tokens == 1);
      EXPECT_EQ(with("").starts_with("401"), tokens > 0);
      EXPECT_EQ(with(full + "0").starts_with("401"), tokens > 0);
      EXPECT_TRUE(tokens == 1 || method == "GET");
      EXPECT_EQ(tokens == 0, path == "/healthz");
    }
  }
}

TEST_F(Api, KeepsItsTokensAndRecordsToTheOwner) {
  serve(prompt_chain());
  for (const char* name : {"", "token", "read_token", "p", "p/daemon.json"}) {
    EXPECT_EQ(status(folder / "state" / name).permissions() & ~fs::perms::owner_all,
              fs::perms::none)
        << name;
  }
  ChildProcess second = spawn({"--listen", "127.0.0.1:0"});
  EXPECT_EQ(second.wait(), 1);
  EXPECT_THAT(second.err(), HasSubstr("another daemon"));

  const std::string token = endpoint.token;
  EXPECT_THAT(server->err(), Not(HasSubstr(token)));
  end_daemon(SIGTERM);
  launch();
  EXPECT_EQ(endpoint.token, token);
  end_daemon(SIGTERM);
  permissions(folder / "state/token", fs::perms::others_read, fs::perm_options::add);
  ChildProcess careless = spawn({"--listen", "127.0.0.1:0"});
  EXPECT_EQ(careless.wait(), 1);
  EXPECT_THAT(careless.err(), HasSubstr("others can use"));
}

TEST_F(Api, RefusesAnOpenAddressWithoutTlsBeforeItDoesAnything) {
  ChildProcess open = spawn({"--listen", "0.0.0.0:0"});
  EXPECT_NE(open.wait(), 0);
  EXPECT_THAT(open.err(), HasSubstr("needs --tls-cert"));
  EXPECT_FALSE(exists(folder / "state"));
}

TEST_F(Api, SpeaksTls) {
  ASSERT_EQ(
      ChildProcess({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                    "ec_paramgen_curve:P-256", "-nodes", "-keyout", "key.pem", "-out", "cert.pem",
                    "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"},
                   folder.path())
          .wait(),
      0);
  define(prompt_chain().yaml());
  launch({"--tls-cert", "cert.pem", "--tls-key", "key.pem"});
  EXPECT_THAT(endpoint.url, StartsWith("https://127.0.0.1:"));
  EXPECT_THAT(attempt("GET", "p"), StartsWith("503"));
  endpoint.authority = folder / "cert.pem";
  EXPECT_EQ(get("p")["state"], "stopped");
  EXPECT_EQ(ask({"status", "--ca", "cert.pem"}).code, 0);
}

TEST_F(Api, LimitsAndChecksRequests) {
  define(prompt_chain().yaml());
  launch();
  const std::string head =
      fmt::format("POST /api/v1/validate HTTP/1.1\r\nAuthorization: Bearer {}\r\n", endpoint.token);
  const auto with_body = [&](const std::string& body) {
    return exchange(fmt::format("{}Connection: close\r\nContent-Length: {}\r\n\r\n{}", head,
                                body.size(), body));
  };
  EXPECT_THAT(exchange(head + "Content-Length: 16000001\r\n\r\n"), StartsWith("HTTP/1.1 413"));
  EXPECT_THAT(exchange(head + "Transfer-Encoding: chunked\r\n\r\n"), StartsWith("HTTP/1.1 411"));
  EXPECT_THAT(with_body(std::string(100'000, '[')), StartsWith("HTTP/1.1 413"));
  for (const char* body : {"{", "[]", "{}", R"({"source":1})", R"({"source":null})"})
    EXPECT_THAT(with_body(body), StartsWith("HTTP/1.1 400")) << body;
  EXPECT_THAT(attempt("POST", "p/start", {{"mod", "once"}}), ContainsRegex("^400.*mode"));
  EXPECT_THAT(attempt("GET", "p/snapshot?limit=-1"), StartsWith("400"));
}

TEST_F(Api, DoesNotTakeARefusedBodyForTheNextRequest) {
  launch();
  const std::string answer =
      exchange("POST /api/v1/validate HTTP/1.1\r\nContent-Length: 20000\r\n\r\n" +
               std::string(19'998, 'x') + "\r\n");
  EXPECT_THAT(answer, StartsWith("HTTP/1.1 401"));
  EXPECT_EQ(answer.rfind("HTTP/1.1"), 0);
}

TEST_F(Api, KeepsNamesInsideTheFolder) {
  write_text(folder / "in/inner.yaml", prompt_chain().yaml());
  launch();
  for (const std::string name :
       {"in%2Finner", "..%2Fup", "..", ".hidden", "a%00b", "%FF", "token", "daemon.lock"}) {
    EXPECT_THAT(attempt("GET", name + "/source"), StartsWith("400")) << name;
    EXPECT_THAT(attempt("PUT", name + "/source", {{"source", ""}}), StartsWith("400")) << name;
  }
  EXPECT_THAT(attempt("POST", "/api/v1/previews", {{"source", ""}, {"name", "../up"}}),
              StartsWith("400"));
  EXPECT_EQ(get("/api/v1/pipelines"), Json::array());
}

TEST_F(Api, ValidatesAndSavesButNotOverAnotherChange) {
  launch();
  EXPECT_THAT(dump(get("/api/v1/stages")["stages"]), HasSubstr("max_open_files"));
  const Json checked = post("/api/v1/validate", {{"source", prompt_chain({"type: filtr"}).yaml()}});
  EXPECT_EQ(checked["valid"], false);
  EXPECT_EQ(checked["problems"][0]["line"], 9);

  const std::string yaml = prompt_chain({}, "title: Mine").yaml();
  const std::string path = daemon::Client::path_of("Zürich 1") + "/source";
  const Json saved = call("PUT", path, {{"source", yaml}});
  EXPECT_EQ(saved["valid"], true);
  EXPECT_EQ(get(path), (Json{{"source", yaml}, {"revision", saved["revision"]}}));
  EXPECT_EQ(get("/api/v1/pipelines")[0]["title"], "Mine");
  EXPECT_THAT(attempt("PUT", path, {{"source", "x"}}), StartsWith("409"));
  define(yaml + "# theirs\n", "Zürich 1");
  EXPECT_THAT(attempt("PUT", path, {{"source", "x"}, {"revision", saved["revision"]}}),
              StartsWith("409"));
  EXPECT_EQ(read_text(folder / "Zürich 1.yaml"), yaml + "# theirs\n");
}

TEST_F(Api, CountsByStageAndLink) {
  drop("a", numbered(0, 10) + "nonsense\n");
  serve(prompt_chain({"type: filter\ncondition: ${record.n < 7}"}));
  await("read", 11);
  Json metrics = get("p/metrics");
  EXPECT_EQ(metrics["stages"]["source"]["errors"], 1);
  EXPECT_EQ(metrics["stages"]["s1"]["dropped"], 3);
  EXPECT_EQ(metrics["links"]["s1"]["records"], 7);
  EXPECT_GT(metrics["links"]["s1"]["latency"]["p99"], 0);
  EXPECT_GT(metrics["stages"]["s1"]["latency"]["p50"], 0);
  const Strings lines = lines_of(get("/metrics").get<std::string>());
  EXPECT_THAT(lines,
              ::testing::IsSupersetOf(
                  {"# TYPE headrace_records_read_total counter",
                   R"(headrace_records_read_total{pipeline="p"} 11)",
                   R"(headrace_pipeline_running{pipeline="p"} 1)",
                   R"(headrace_link_records_total{pipeline="p",link="s1"} 7)",
                   R"(headrace_stage_records_total{pipeline="p",stage="s1",count="dropped"} 3)"}));
  EXPECT_THAT(lines, ::testing::Each(ContainsRegex(R"(^(# |headrace_[a-z_]+\{.*\} [0-9.e-]+$))")));
  feed_until(numbered(0, 1), [&] { return get("p/metrics")["links"]["s1"]["rate"] > 0; });

  post("p/stop");
  metrics = get("p/metrics");
  EXPECT_EQ(metrics["errors"], 1);
  EXPECT_EQ(metrics["rate"], 0);
  EXPECT_EQ(get("p/errors")[0]["record"], "nonsense");
  const Json logs = get("p/logs");
  EXPECT_EQ(logs.back()["message"], "stopped");
  EXPECT_EQ(get(fmt::format("p/logs?after={}", logs.size() - 1)), Json::array({logs.back()}));
  EXPECT_THAT(attempt("GET", "p/snapshot"), StartsWith("409"));
}

TEST_F(Api, ShowsRecordsButNoMaskedValueOrSecret) {
  serve(prompt_chain(
      {"type: expression\nfields:\n  /key: ${env:get('TEST_SECRET')}\n  /copy: is ${record.card}",
       script(R"(log.warn('saw {} {}', record.value['card'], record.value['key'])
if record.value['n'] == 1:
  error.write(record, record.value['card'] + ' ' + record.value['key'])
  continue)"),
       "type: field_masker\nmasks: [{fields: [/card]}]"},
      R"(title: ${env:get('TEST_SECRET')}
rules:
  seen: {link: s1, condition: '${true}', alert: '${record.card} ${record.key}'}
  failed: {type: errors, alert: "${env:get('TEST_SECRET')}"})"));
  await("state", "running");
  const std::string records =
      fmt::format("{{\"n\":0,\"card\":\"{0}\"}}\n{{\"n\":1,\"card\":\"{0}\"}}\n", kCard);
  Json seen;
  seen["tap"] = get_while_feeding("p/links/s1/sample?wait=30000&limit=2", records);
  seen["snapshot"] = get_while_feeding("p/snapshot?wait=30000&limit=2", records);
  for (const std::string part : {"errors", "alerts", "logs", "metrics"})
    seen[part] = get("p/" + part);
  seen["status"] = post("p/stop");
  seen["history"] = get("p/history");
  seen["prometheus"] = get("/metrics");
  seen["daemon.json"] = read_text(folder / "state/p/daemon.json");
  seen["stderr"] = server->err();

  EXPECT_EQ(seen["tap"][1]["n"], 1);
  EXPECT_EQ(seen["snapshot"]["stages"].size(), 5);
  EXPECT_EQ(seen["snapshot"]["stages"][2]["rows"][1]["errors"].size(), 1);
  EXPECT_EQ(seen["errors"][0]["stage"], "s2");
  EXPECT_EQ(seen["alerts"].size(), 2);
  EXPECT_THAT(dump(seen["logs"]), HasSubstr("saw "));
  for (const auto& [where, what] : seen.items()) {
    EXPECT_THAT(dump(what), Not(HasSubstr(kCard))) << where;
    EXPECT_THAT(dump(what), Not(HasSubstr(kSecret))) << where;
  }
}

TEST_F(Api, IsDrivenFromTheCommandLine) {
  drop("a", numbered(0, 1200));
  define(prompt_chain({},
                      "parameters: {least: 9999}\n"
                      "rules: {big: {condition: '${record.n > least}', alert: So big}}")
             .yaml());
  launch();
  EXPECT_EQ(ask({"start", "absent"}).code, 2);
  EXPECT_EQ(ask({"start", "p", "-p", "least=1000"}).code, 0);
  await("read", 1200);
  const std::string table = ask({"status"}).out;
  EXPECT_THAT(table, ContainsRegex("p +running +1,200 +1,200 +0 +0"));
  EXPECT_THAT(table, HasSubstr("p has the alert big: So big"));
  EXPECT_THAT(ask({"top"}).out, ContainsRegex("sink +1,200 +1,200"));
  EXPECT_EQ(ask({"dismiss", "p", "big"}).code, 0);
  EXPECT_EQ(ask({"dismiss", "p", "big"}).code, 2);

  EXPECT_THAT(ask({"tap", "p/sorce"}).err, HasSubstr("source"));
  ChildProcess tap = remote({"tap", "source", "-n", "2"});
  feed_until("{\"n\":1.50}\n", [&] { return tap.has_ended(); });
  EXPECT_EQ(lines_of(tap.out()), Strings(2, R"({"n":1.50})"));

  EXPECT_EQ(Json::parse(ask({"stop", "p", "--json"}).out)["state"], "stopped");
  EXPECT_THAT(ask({"status", "p"}).out, ContainsRegex("follow +stopped +1,2"));
}

}  // namespace
}  // namespace headrace::test
