#include "tests/support/server.h"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <cstdlib>
#include <map>
#include <memory>
#include <random>

#include "tests/support/child_process.h"
#include "tests/support/wait_until.h"

namespace headrace::test {
namespace {

void skip_or_fail(const char* reason) {
  const char* ci = std::getenv("CI");
  if (ci != nullptr && std::string_view(ci) == "true") GTEST_FAIL() << reason;
  GTEST_SKIP() << reason;
}

}  // namespace

Server::Server(std::string script) : Server(std::move(script), nullptr) {}

Server::Server(std::string script, const char* shared_prefix) : script_(std::move(script)) {
  folder_ = shared_prefix != nullptr ? fs::path(shared_prefix + script_) : own_.emplace().path();
}

Server& Server::shared(const std::string& script) {
  static std::map<std::string, std::unique_ptr<Server>> servers;
  std::unique_ptr<Server>& server = servers[script];
  if (!server) server.reset(new Server(script, std::getenv("HEADRACE_TEST_SERVERS")));
  return *server;
}

Server::~Server() {
  if (own_) command("remove");
}

bool Server::start_or_skip() {
  try {
    start();
    return true;
  } catch (const std::exception& error) {
    skip_or_fail(error.what());
    return false;
  }
}

void Server::start() { address_ = lines_of(command("start")).back(); }

std::string Server::command(const std::string& name) {
  ChildProcess child({HEADRACE_SOURCE_DIR "/scripts/" + script_, name, folder_}, "/");
  // The first start may have to fetch the server.
  if (!wait_until([&] { return child.has_ended(); }, std::chrono::minutes(4)) || child.wait() != 0)
    throw std::runtime_error(fmt::format("scripts/{} {} failed: {}", script_, name, child.err()));
  return child.out();
}

ClosedPort::ClosedPort() : socket_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t length = sizeof address;
  if (::bind(socket_.get(), generic, length) != 0 ||
      ::getsockname(socket_.get(), generic, &length) != 0) {
    throw_errno("bind", "127.0.0.1");
  }
  number_ = std::to_string(ntohs(address.sin_port));
}

std::string unique_name() {
  std::random_device random;
  return fmt::format("t{:08x}{:08x}", random(), random());
}

}  // namespace headrace::test
