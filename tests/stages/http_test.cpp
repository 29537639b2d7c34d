#include <arpa/inet.h>
#include <fmt/format.h>
#include <sys/socket.h>

#include <csignal>
#include <cstdlib>
#include <future>

#include "runtime/files/descriptor.h"
#include "tests/support/packing.h"
#include "tests/support/program_test.h"
#include "tests/support/wait_until.h"

namespace headrace::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::StartsWith;

constexpr const char* kToken = "0123456789abcdef-token";

// For all tests, since the stage's example reads it too.
[[maybe_unused]] const int kTokenIsSet = ::setenv("HTTP_TOKEN", kToken, 1);

auto answered(int status, const std::string& text = "") {
  return AllOf(StartsWith(fmt::format("HTTP/1.1 {}", status)), HasSubstr(text));
}

std::string head(const std::string& headers, const std::string& token = kToken) {
  return fmt::format(
      "POST /orders HTTP/1.1\r\nConnection: close\r\nAuthorization: Bearer {}\r\n{}\r\n\r\n", token,
      headers);
}

std::string request_with(const std::string& body, const std::string& headers = "") {
  return head(fmt::format("{}Content-Length: {}", headers, body.size())) + body;
}

class HttpTest : public ProgramTest {
 protected:
  static std::string source(const std::string& more = "") {
    return "type: http\nlisten: 127.0.0.1:0\ntoken: ${env:get('HTTP_TOKEN')}\nformat: json\n" +
           more;
  }

  // With no checkpoint but those that the posts ask for.
  void serve(const Route& route) {
    save(route);
    server = launch({"--checkpoint-interval", "3600000"});
    constexpr std::string_view kHost = "://127.0.0.1:";
    ASSERT_TRUE(wait_until([&] { return server->err().contains("--follow"); })) << server->err();
    port = std::stoi(server->err().substr(server->err().find(kHost) + kHost.size()));
  }

  // All that the server sends before it hangs up.
  std::string exchange(const std::string& request) const {
    const Descriptor socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    if (::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
      return "no connection";
    ::send(socket.get(), request.data(), request.size(), MSG_NOSIGNAL);
    std::string reply;
    char block[1024];
    for (ssize_t got = 0; (got = ::recv(socket.get(), block, sizeof block, 0)) > 0;)
      reply.append(block, got);
    return reply;
  }
  std::string post(const std::string& body, const std::string& headers = "") const {
    return exchange(request_with(body, headers));
  }

  std::unique_ptr<ChildProcess> server;
  std::uint16_t port = 0;
};

TEST_F(HttpTest, EveryAnsweredPostSurvivesAKill) {
  serve({.source = source()});
  std::vector<std::future<void>> senders;
  senders.reserve(20);
  for (int first = 0; first < 200; first += 10) {
    senders.push_back(std::async(std::launch::async, [this, first] {
      for (const std::string& record : id_records(first, first + 10))
        EXPECT_THAT(post(record), answered(200, R"({"records":1,"unreadable":0})"));
    }));
  }
  senders.clear();
  server->signal(SIGKILL);
  server->wait();
  serve({.source = source()});
  stop(*server);
  EXPECT_THAT(output("id"), ::testing::UnorderedElementsAreArray(ids(0, 200)));
}

TEST_F(HttpTest, BodiesMayBeCompressedChunkedOrPartlyBad) {
  serve({.source = source(),
         .stages = {"type: expression\nfields:\n  /at: ${record:attribute('path')}"}});
  EXPECT_THAT(post(gzipped("{\"id\":1}\n") + gzipped("{\"id\":2}\n"), "Content-Encoding: gzip\r\n"),
              answered(200, R"("records":2)"));
  EXPECT_THAT(
      exchange(head("Transfer-Encoding: chunked") + "3\r\n{\"i\r\n5\r\nd\":3}\r\n0\r\n\r\n"),
      answered(200));
  EXPECT_THAT(post("{\"id\":4}\n{id}\n"), answered(200, R"({"records":1,"unreadable":1})"));
  EXPECT_THAT(post(""), answered(200, R"("records":0)"));
  stop(*server);
  EXPECT_EQ(output("id"), ids(1, 5));
  EXPECT_EQ(output("at")[0], "/orders");
  EXPECT_EQ(errors("source"), Strings{"POST /orders:3"});
  expect_hidden(kToken, server->err() + server->out());
}

TEST_F(HttpTest, WhatCannotBeReadIsRefusedWithTheCause) {
  serve({.source = source("max_body_bytes: 1000")});
  // These send no body, so an answer shows that none was waited for.
  EXPECT_THAT(exchange(head("Content-Length: 9", "0123456789abcdef-tokeN")), answered(401));
  EXPECT_THAT(exchange(head("Expect: 100-continue\r\nContent-Length: 9", "")), answered(401));
  EXPECT_THAT(exchange(head("Content-Length: 1001")), answered(413, "1000 bytes"));
  EXPECT_THAT(exchange(head("Content-Encoding: br\r\nContent-Length: 9")), answered(415));
  EXPECT_THAT(exchange(head("Accept: */*")), answered(411));
  EXPECT_THAT(exchange("GET" + head("Accept: */*").substr(4)), answered(405));

  const std::string large = as_lines(Strings(1000, "1"));
  EXPECT_THAT(exchange(head("Transfer-Encoding: chunked") + "7d0\r\n" + large), answered(413));
  EXPECT_THAT(post(gzipped(large)), answered(413));
  const std::string packed = gzipped("1 2 3");
  EXPECT_THAT(post(packed.substr(0, packed.size() - 4), "Content-Encoding: gzip\r\n"),
              answered(400, "cut short"));
  EXPECT_THAT(post("[1,2"), answered(400, "inside an array"));
  EXPECT_THAT(post("\n\n{id}"), answered(400, "line 3: not valid JSON"));
  stop(*server);
  EXPECT_THAT(output(), IsEmpty());
  EXPECT_THAT(errors("code"), IsEmpty());
}

TEST_F(HttpTest, APostWhoseRunFailsGets503) {
  serve({.source = source(),
         .stages = {"type: type_converter\nfields: {/id: integer}\non_error: stop"}});
  EXPECT_THAT(post(R"({"id":1})"), answered(200));
  EXPECT_THAT(post(R"({"id":2} {"id":"x"})"), answered(503, "send them again"));
  EXPECT_EQ(server->wait(), 1);
  EXPECT_EQ(output("id"), Strings{"1"});
}

TEST_F(HttpTest, AStopDeliversExactlyThePostsThatGot200) {
  serve({.source = source(),
         .stages = {"type: python\nscript: |\n  import time\n  for record in records:\n"
                    "    time.sleep(0.02)\n    output.write(record)"}});
  std::vector<std::future<std::string>> replies;
  replies.reserve(30);
  for (const std::string& record : id_records(0, 30)) {
    const std::string request = request_with(record + std::string(300'000, ' '));
    replies.push_back(std::async(std::launch::async, [=, this] { return exchange(request); }));
  }
  replies[0].wait();
  stop(*server);
  Strings accepted;
  for (std::size_t id = 0; id < replies.size(); ++id) {
    if (replies[id].get().starts_with("HTTP/1.1 200")) accepted.push_back(std::to_string(id));
  }
  EXPECT_THAT(output("id"), ::testing::UnorderedElementsAreArray(accepted));
}

TEST_F(HttpTest, ItSpeaksTls) {
  ASSERT_EQ(ChildProcess(
                {"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
                 "-nodes", "-keyout", "key.pem", "-out", "cert.pem", "-subj", "/CN=test"},
                folder.path())
                .wait(),
            0);
  serve({.source = source("tls_certificate: cert.pem\ntls_key: key.pem")});
  EXPECT_THAT(
      filtered(
          fmt::format("openssl s_client -quiet -connect 127.0.0.1:{} 2>/dev/null || true", port),
          request_with("7")),
      answered(200));
  stop(*server);
  EXPECT_EQ(output(), Strings{"7"});
}

TEST_F(HttpTest, APreviewDoesNotListenAndAFreshRunIsRefused) {
  serve({.source = source()});
  EXPECT_THAT(post("7"), answered(200));
  save({.source = fmt::format("type: http\nlisten: 127.0.0.1:{}\ntoken: {}\nformat: json", port,
                              kToken)});
  EXPECT_EQ(headrace({"preview", "pipeline.yaml"}).code, 0);
  EXPECT_THAT(headrace({"run", "pipeline.yaml", "--state", "other"}).err,
              HasSubstr("cannot listen on"));
  stop(*server);
  EXPECT_THAT(headrace({"run", "pipeline.yaml", "--fresh"}).err, HasSubstr("cannot be read again"));
  EXPECT_EQ(output(), Strings{"7"});
}

TEST_F(HttpTest, UnsafeSettingsAreRefused) {
  const auto problems = [](const std::string& settings) {
    return problems_in(Route{.source = "type: http\nformat: json\n" + settings}.yaml());
  };
  const std::string token = fmt::format("token: {}\n", kToken);
  EXPECT_THAT(problems(""), ElementsAre(HasSubstr("'token' is required")));
  EXPECT_THAT(problems("token: qwzx-short"), ElementsAre(HasSubstr("at least 16")));
  EXPECT_THAT(problems(token + "listen: 0.0.0.0:80"), ElementsAre(HasSubstr("beyond loopback")));
  EXPECT_THAT(problems(token + "listen: 0.0.0.0:80\nallow_plain_http: true"), IsEmpty());
  EXPECT_THAT(problems(token + "tls_key: key.pem"), ElementsAre(HasSubstr("go together")));
}

}  // namespace
}  // namespace headrace::test
