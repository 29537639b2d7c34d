#pragma once

#include <poll.h>
#include <sys/eventfd.h>

#include <atomic>
#include <chrono>

#include "runtime/files/descriptor.h"

namespace headrace {

// Asks a run to take a last checkpoint and end.
class StopSignal {
 public:
  // Safe in a signal handler.
  void request() {
    requested_ = true;
    ::eventfd_write(event_.get(), 1);
  }
  bool requested() const { return requested_; }
  // Sleeps until a request, or for `longest`. Returns `requested()`.
  bool wait(std::chrono::milliseconds longest) const {
    pollfd event{event_.get(), POLLIN, 0};
    ::poll(&event, 1, static_cast<int>(longest.count()));
    return requested();
  }
  // Becomes readable on a request.
  int descriptor() const { return event_.get(); }

 private:
  std::atomic<bool> requested_ = false;
  Descriptor event_{::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
};

}  // namespace headrace
