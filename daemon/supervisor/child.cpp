#include "daemon/supervisor/child.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>

#include "daemon/protocol/api_error.h"

namespace headrace::daemon {

Child::Child(const std::string& label, OnNotice on_notice)
    : on_notice_(std::move(on_notice)),
      channel_(spawn(label)),
      reader_([this] { read_messages(); }) {}

Child::~Child() { kill(); }

Descriptor Child::spawn(const std::string& label) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw_errno("start", label);
  Descriptor ours(ends[0]);
  const Descriptor theirs(ends[1]);
  const timeval patience{.tv_sec = 10};
  ::setsockopt(ours.get(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);

  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, theirs.get(), Channel::kWorkerDescriptor);
  ::posix_spawn_file_actions_addclosefrom_np(&actions, Channel::kWorkerDescriptor + 1);
  ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  // In a group of its own: Ctrl-C reaches only the daemon, and a kill also what a script started.
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  std::array<std::string, 3> words{"headrace", "worker", label};
  const std::array<char*, 4> arguments{words[0].data(), words[1].data(), words[2].data()};
  // This very program, even after an upgrade has replaced its file.
  const int error =
      ::posix_spawn(&pid_, "/proc/self/exe", &actions, &attributes, arguments.data(), environ);
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start " + label);
  return ours;
}

void Child::read_messages() {
  siginfo_t ending{};
  bool is_garbled = false;
  {
    // A process that a script forked could hold the socket open after the worker's end.
    const std::jthread undertaker([&] {
      while (::waitid(P_PID, pid_, &ending, WEXITED | WNOWAIT) != 0 && errno == EINTR) {
      }
      channel_.shut_down();
    });
    while (std::optional<Message> message = channel_.receive()) {
      if (message->id == 0) {
        try {
          on_notice_(*message);
        } catch (const std::exception&) {
          is_garbled = true;  // A script can write to any descriptor.
          break;
        }
        continue;
      }
      const std::lock_guard lock(mutex_);
      if (const auto waiting = answers_.find(message->id); waiting != answers_.end())
        waiting->second = std::move(message);
      answered_.notify_all();
    }
    kill();
  }
  const std::string how = is_garbled ? "its process sent a message that makes no sense"
                          : ending.si_code == CLD_EXITED
                              ? fmt::format("its process exited with code {}", ending.si_status)
                              : fmt::format("its process ended on signal {} ({})", ending.si_status,
                                            ::strsignal(ending.si_status));
  {
    const std::lock_guard lock(mutex_);
    ::waitpid(pid_, nullptr, 0);
    how_it_ended_ = how;
  }
  answered_.notify_all();
  const bool from_outside =
      !is_garbled && ending.si_code != CLD_EXITED && ending.si_status == SIGKILL;
  on_notice_({"exit", 0, dump({{"reason", how}, {"killed", from_outside}})});
}

bool Child::has_ended() {
  const std::lock_guard lock(mutex_);
  return !how_it_ended_.empty();
}

void Child::kill() {
  // Once it is reaped, its number may be someone else's.
  const std::lock_guard lock(mutex_);
  if (how_it_ended_.empty()) ::kill(-pid_, SIGKILL);
}

void Child::kill_and_wait() {
  kill();
  std::unique_lock lock(mutex_);
  answered_.wait(lock, [&] { return !how_it_ended_.empty(); });
}

void Child::notify(const std::string& kind, const Json& body) {
  channel_.send({kind, 0, dump(body)});
}

std::uint64_t Child::send(const std::string& kind, const Json& body) {
  std::unique_lock lock(mutex_);
  const std::uint64_t request = ++requests_;
  answers_[request];
  lock.unlock();
  channel_.send({kind, request, dump(body)});
  return request;
}

std::string Child::await(std::uint64_t request, std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  answered_.wait_for(lock, patience, [&] { return answers_[request] || !how_it_ended_.empty(); });
  const std::optional<Message> answer = std::move(answers_.extract(request).mapped());
  if (!answer && !how_it_ended_.empty()) throw ApiError(ApiError::Unavailable, how_it_ended_);
  if (!answer) throw ApiError(ApiError::TimedOut, "its process does not answer");
  if (answer->kind == "ok") return answer->body;
  const Json error = Json::parse(answer->body);
  throw ApiError(error.at("status"), error.at("body").at("error"), error.at("body"));
}

std::string Child::ask(const std::string& kind, const Json& body,
                       std::chrono::milliseconds patience) {
  return await(send(kind, body), patience);
}

}  // namespace headrace::daemon
