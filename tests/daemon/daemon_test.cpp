#include "tests/daemon/daemon_test.h"

#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <csignal>
#include <fstream>

namespace headrace::test {

std::string numbered(int first, int end) {
  std::string lines;
  for (int n = first; n < end; ++n) lines += "{\"n\":" + std::to_string(n) + "}\n";
  return lines;
}

Strings numbers(int first, int end) {
  Strings all;
  for (int n = first; n < end; ++n) all.push_back(std::to_string(n));
  return all;
}

Chain prompt_chain(Strings stages, const std::string& more) {
  return {
      .stages = std::move(stages),
      .sink = "path: out\nmax_idle: 1ms",
      .rest = "errors: {type: local_fs, path: errors, max_idle: 1ms}\nmax_errors: 100%\n" + more};
}

std::string script(const std::string& body, const std::string& more) {
  return fmt::format(
      "type: python\n{}\nscript: |\n  import os, time\n  for record in records:\n{}"
      "    output.write(record)",
      more, indented(body, 4));
}

bool is_gone(pid_t process) {
  std::string line;
  std::getline(std::ifstream(fmt::format("/proc/{}/stat", process)), line);
  return line.empty() || line.contains(") Z ");
}

DaemonTest::~DaemonTest() {
  if (!server) return;
  EXPECT_FALSE(server->has_ended()) << server->err();
  server->signal(SIGTERM);
  EXPECT_TRUE(wait_until([&] { return server->has_ended(); }));
  if (server->has_ended()) {
    EXPECT_EQ(server->wait(), 0);
  }
  if (HasFailure()) std::cerr << server->err();
}

ChildProcess DaemonTest::spawn(const Strings& options) {
  Strings command{HEADRACE_BINARY, "daemon", "--pipelines", ".", "--state", "state"};
  command.insert(command.end(), options.begin(), options.end());
  return {command, folder.path(), {std::string("TEST_SECRET=") + kSecret}};
}

void DaemonTest::launch(const Strings& options) {
  Strings all = options;
  all.insert(all.end(), {"--listen", "127.0.0.1:0"});
  fs::remove(folder / "state/daemon.url");
  // NOLINTNEXTLINE(modernize-make-unique): a `ChildProcess` cannot be moved.
  server.reset(new ChildProcess(spawn(all)));
  if (!wait_until([&] { return exists(folder / "state/daemon.url") || server->has_ended(); }) ||
      server->has_ended()) {
    throw std::runtime_error("the daemon did not start: " + server->err());
  }
  endpoint = daemon::Endpoint::of_state_folder(folder / "state");
}

int DaemonTest::end_daemon(int signal) {
  server->signal(signal);
  return std::exchange(server, nullptr)->wait();
}

void DaemonTest::place(const fs::path& path, std::string_view text) {
  write_text(folder / ".placing", text);
  fs::rename(folder / ".placing", folder / path);
}

void DaemonTest::serve(const Chain& chain) {
  define(chain.yaml());
  launch();
  post("p/start");
}

Json DaemonTest::call(const std::string& method, const std::string& path, const Json& body) {
  const std::string whole = path.starts_with('/') ? path : "/api/v1/pipelines/" + path;
  const std::string text = daemon::Client(endpoint).request(method, whole, body);
  return path == "/metrics" || path.starts_with("/queries") ? Json(text) : Json::parse(text);
}

std::string DaemonTest::attempt(const std::string& method, const std::string& path,
                                const Json& body) {
  try {
    call(method, path, body);
    return "200";
  } catch (const daemon::ApiError& error) {
    return fmt::format("{} {}", error.status, error.what());
  }
}

Json DaemonTest::await(const std::function<bool(const Json&)>& condition, const std::string& name) {
  Json status;
  const auto holds = [&] {
    status = get(name);
    if (condition(status)) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    return false;
  };
  if (!wait_until(holds)) throw std::runtime_error("at the deadline: " + dump(status));
  return status;
}

Json DaemonTest::await(const char* key, const Json& value, const std::string& name) {
  return await([&](const Json& status) { return status.value(key, Json()) == value; }, name);
}

Strings DaemonTest::await_output(std::size_t count, const std::string& below) {
  EXPECT_TRUE(wait_until([&] { return lines_of(published_text(folder / below)).size() >= count; }));
  return published_field(folder / below, "n");
}

ChildProcess DaemonTest::remote(Strings arguments) {
  arguments.insert(arguments.begin(), HEADRACE_BINARY);
  arguments.insert(arguments.end(), {"--state", "state"});
  // The developer's own daemon is not to be asked.
  return {arguments, folder.path(), {"HEADRACE_URL="}};
}

Exit DaemonTest::ask(Strings arguments) {
  ChildProcess command = remote(std::move(arguments));
  return {command.wait(), command.out(), command.err()};
}

Descriptor loopback_socket() {
  Descriptor socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const timeval patience{.tv_sec = kDeadline.count()};
  ::setsockopt(socket.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  const sockaddr_in any_port{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if (::bind(socket.get(), reinterpret_cast<const sockaddr*>(&any_port), sizeof any_port) != 0)
    throw_errno("bind", "127.0.0.1");
  return socket;
}

Descriptor connect_to(const std::string& url) {
  Descriptor socket = loopback_socket();
  const sockaddr_in address{.sin_family = AF_INET,
                            .sin_port = htons(std::stoi(url.substr(url.rfind(':') + 1))),
                            .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if (::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    throw_errno("connect to", url);
  return socket;
}

}  // namespace headrace::test
