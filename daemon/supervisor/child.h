#pragma once

#include <sys/types.h>

#include <chrono>
#include <condition_variable>
#include <functional>
#include <map>
#include <thread>

#include "daemon/protocol/channel.h"
#include "runtime/json.h"

namespace headrace::daemon {

// A worker process, as the daemon sees it. Safe on many threads.
class Child {
 public:
  // Called on a thread of the child's own. The last is "exit", whose body says how it ended.
  using OnNotice = std::function<void(const Message&)>;

  // `label` shows in process lists. Throws `std::system_error`.
  Child(const std::string& label, OnNotice on_notice);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  pid_t pid() const { return pid_; }
  bool has_ended();
  void notify(const std::string& kind, const Json& body);
  // Returns the answer's JSON. Throws `ApiError`, also if the worker ends or does not answer.
  std::string ask(const std::string& kind, const Json& body, std::chrono::milliseconds patience);
  // `ask` in two steps, for a caller that must fix the order of its requests.
  std::uint64_t send(const std::string& kind, const Json& body);
  std::string await(std::uint64_t request, std::chrono::milliseconds patience);
  void kill();
  void kill_and_wait();

 private:
  Descriptor spawn(const std::string& label);
  void read_messages();

  OnNotice on_notice_;
  pid_t pid_ = 0;
  Channel channel_;

  std::mutex mutex_;
  std::condition_variable answered_;
  std::map<std::uint64_t, std::optional<Message>> answers_;
  std::uint64_t requests_ = 0;
  std::string how_it_ended_;
  std::jthread reader_;
};

}  // namespace headrace::daemon
