#pragma once

#include <optional>
#include <string>

#include "runtime/files/descriptor.h"
#include "tests/support/files.h"

namespace headrace::test {

// A real server, which scripts/kafka or scripts/postgres runs.
class Server {
 public:
  // One of the test's own, which it may stop. It is removed with this.
  explicit Server(std::string script);
  // One for all cases. Under ctest their processes share it, and a fixture removes it.
  static Server& shared(const std::string& script);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  // For `SetUp`. If the server cannot be had, the test is skipped, or fails when CI=true.
  [[nodiscard]] bool start_or_skip();
  // These throw if they fail.
  void start();
  void stop() { command("stop"); }
  void crash() { command("crash"); }

  const std::string& address() const { return address_; }
  const fs::path& folder() const { return folder_; }

 private:
  Server(std::string script, const char* shared_prefix);
  std::string command(const std::string& name);

  std::string script_;
  std::optional<TempFolder> own_;
  fs::path folder_;
  std::string address_;
};

// A loopback port that refuses connections, and that nobody else can take.
class ClosedPort {
 public:
  ClosedPort();
  const std::string& number() const { return number_; }

 private:
  Descriptor socket_;
  std::string number_;
};

// For a topic, group or database on a shared server.
std::string unique_name();

}  // namespace headrace::test
