#include "daemon/worker/worker.h"

#include <fcntl.h>
#include <sys/prctl.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "daemon/protocol/api_error.h"

namespace headrace::daemon {
namespace {

// At once, which the checkpoints make safe, and with whatever a script has started.
[[noreturn]] void end_with_daemon() {
  if (::getpgrp() == ::getpid()) ::kill(0, SIGKILL);
  std::_Exit(1);
}

}  // namespace

void listen(Channel& channel, std::function<void(const Message&)> handle) {
  std::thread([&channel, handle = std::move(handle)] {
    while (const std::optional<Message> message = channel.receive()) handle(*message);
    end_with_daemon();
  }).detach();
}

void reply(Channel& channel, const Message& request, const std::function<std::string()>& answer) {
  try {
    channel.send({"ok", request.id, answer()});
  } catch (const std::exception&) {
    const ApiError error = ApiError::current();
    channel.send({"error", request.id, dump({{"status", error.status}, {"body", error.body}})});
  }
}

Pipeline load_requested(const Json& request) {
  return load_pipeline(request.at("source"), {.file = request.at("file").get<std::string>(),
                                              .parameters = request.at("parameters"),
                                              .state_folder = request.value("state", "")});
}

void serve_as_worker(StopSignal& stop) {
  if (::fcntl(Channel::kWorkerDescriptor, F_SETFD, FD_CLOEXEC) != 0) {
    throw std::runtime_error("only the daemon starts a worker");
  }
  ::prctl(PR_SET_NAME, "headrace");
  // If memory runs out, the kernel is to pick a worker and not the daemon.
  std::ofstream("/proc/self/oom_score_adj") << 500;

  Channel channel{Descriptor(Channel::kWorkerDescriptor)};
  const std::optional<Message> first = channel.receive();
  if (first && first->kind == "run") run_for_daemon(channel, *first, stop);
  if (first && first->kind == "preview") preview_for_daemon(channel, *first);
  std::_Exit(1);
}

}  // namespace headrace::daemon
