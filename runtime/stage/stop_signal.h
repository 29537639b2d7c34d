#pragma once

#include <sys/eventfd.h>

#include <atomic>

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
  // Becomes readable on a request.
  int descriptor() const { return event_.get(); }

 private:
  std::atomic<bool> requested_ = false;
  Descriptor event_{::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
};

}  // namespace headrace
