#include "tests/support/child_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "tests/support/wait_until.h"

namespace headrace::test {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

ChildProcess::ChildProcess(std::vector<std::string> command, const fs::path& folder,
                           std::vector<std::string> environment) {
  // The first entry for a name counts. A developer's own plugins take no part.
  environment.emplace_back("HEADRACE_PLUGIN_PATH=");
  for (char** entry = environ; *entry != nullptr; ++entry) environment.emplace_back(*entry);
  const fs::path out = captured_ / "out";
  const fs::path err = captured_ / "err";
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  const int error = ::posix_spawnp(&id_, command[0].c_str(), &actions, nullptr,
                                   pointers_to(command).data(), pointers_to(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), command[0]);
}

ChildProcess::~ChildProcess() {
  if (has_ended()) return;
  ::kill(id_, SIGKILL);
  ::waitpid(id_, nullptr, 0);
}

void ChildProcess::signal(int number) {
  if (!has_ended()) ::kill(id_, number);
}

bool ChildProcess::has_ended() {
  if (int status = 0; !code_ && ::waitpid(id_, &status, WNOHANG) == id_) {
    code_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return code_.has_value();
}

int ChildProcess::wait() {
  if (!wait_until([this] { return has_ended(); })) {
    throw std::runtime_error("the program did not end; it printed: " + err());
  }
  return code_.value_or(-1);
}

Exit run_headrace(std::vector<std::string> arguments, const fs::path& folder,
                  std::vector<std::string> environment) {
  arguments.insert(arguments.begin(), HEADRACE_BINARY);
  ChildProcess child(std::move(arguments), folder, std::move(environment));
  return {child.wait(), child.out(), child.err()};
}

}  // namespace headrace::test
