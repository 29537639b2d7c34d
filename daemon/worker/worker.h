#pragma once

#include <functional>

#include "daemon/protocol/channel.h"
#include "runtime/json.h"
#include "runtime/pipeline/pipeline.h"

// The daemon's child processes. Each runs one pipeline, or serves one preview session.
namespace headrace::daemon {

// Serves the daemon that started this process, and never outlives it.
[[noreturn]] void serve_as_worker(StopSignal& stop);

// The two roles. `first` is the request that chose the role.
void run_for_daemon(Channel& channel, const Message& first, StopSignal& stop);
void preview_for_daemon(Channel& channel, const Message& first);

// Hands each message to `handle` on a new thread, and ends the process when the daemon is gone.
void listen(Channel& channel, std::function<void(const Message&)> handle);
// Sends the JSON that `answer` returns, or the error that it throws.
void reply(Channel& channel, const Message& request, const std::function<std::string()>& answer);
// From a request's `source`, `file`, `parameters` and `state`.
Pipeline load_requested(const Json& request);

}  // namespace headrace::daemon
