#pragma once

#include <memory>

#include "daemon/client/client.h"
#include "runtime/files/descriptor.h"
#include "tests/support/pipeline_test.h"
#include "tests/support/wait_until.h"

namespace headrace::test {

// Every daemon here has this in its environment, as TEST_SECRET.
constexpr const char* kSecret = "open-sesame-4711";

// JSON Lines whose `n` runs from `first` up to `end`, and those numbers as text.
std::string numbered(int first, int end);
Strings numbers(int first, int end);
// A `Chain` whose output files close at once, so that a following pipeline publishes them.
Chain prompt_chain(Strings stages = {}, const std::string& more = "");
// The settings of a stage that runs `body` for each record, and then passes it on.
std::string script(const std::string& body, const std::string& more = "");
// Also true for a zombie.
bool is_gone(pid_t process);

// A real daemon on loopback that serves `folder`, with its state in `folder`/state.
class DaemonTest : public PipelineTest {
 protected:
  ~DaemonTest() override;

  ChildProcess spawn(const Strings& options);
  void launch(const Strings& options = {});
  // Returns its exit code.
  int end_daemon(int signal);
  // Renames the file into place, so that nothing reads half of it.
  void place(const fs::path& path, std::string_view text);
  void define(const std::string& yaml, const std::string& name = "p") {
    place(name + ".yaml", yaml);
  }
  void drop(const std::string& name, std::string_view text) { place(fs::path("in") / name, text); }
  // Defines `p`, launches the daemon, and starts `p`.
  void serve(const Chain& chain);

  // A path that does not start with '/' is below /api/v1/pipelines.
  Json call(const std::string& method, const std::string& path, const Json& body = {});
  Json get(const std::string& path) { return call("GET", path); }
  Json post(const std::string& path, const Json& body = {}) { return call("POST", path, body); }
  // The HTTP status, and after a space any error's message.
  std::string attempt(const std::string& method, const std::string& path, const Json& body = {});

  // These throw at the deadline. They return the status.
  Json await(const std::function<bool(const Json&)>& condition, const std::string& name = "p");
  Json await(const char* key, const Json& value, const std::string& name = "p");
  // Returns the published `n`s, once there are so many.
  Strings await_output(std::size_t count, const std::string& below = "out");

  // A command that asks this daemon.
  ChildProcess remote(Strings arguments);
  Exit ask(Strings arguments);

  std::unique_ptr<ChildProcess> server;
  daemon::Endpoint endpoint;
};

// Both for 127.0.0.1. Reads give up at the deadline.
Descriptor loopback_socket();
Descriptor connect_to(const std::string& url);

}  // namespace headrace::test
