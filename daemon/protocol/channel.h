#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>

#include "runtime/files/descriptor.h"

namespace headrace::daemon {

// A request and its answer ("ok" or "error") share an id; a notice has none.
struct Message {
  std::string kind;
  std::uint64_t id = 0;
  std::string body;  // JSON on one line. It is passed on as text, so numbers keep their digits.
};

// The socket between the daemon and one worker.
class Channel {
 public:
  static constexpr int kWorkerDescriptor = 3;

  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

  // From any thread. False if the other side is gone, or has stopped reading.
  bool send(const Message& message);
  // From one thread. Nothing once the other side is gone.
  std::optional<Message> receive();
  // Makes `receive` end after what has already arrived.
  void shut_down();

 private:
  Descriptor socket_;
  std::mutex sending_;
  std::string received_;
};

}  // namespace headrace::daemon
