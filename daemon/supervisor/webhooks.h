#pragma once

#include <chrono>
#include <map>
#include <string>

#include "daemon/supervisor/supervised.h"

namespace headrace::daemon {

// Posts alerts to webhooks, and tries again with back-off. For one thread.
class WebhookSender {
 public:
  // Sends what is due.
  void serve(Supervised& pipeline);

 private:
  using Clock = std::chrono::steady_clock;

  struct Attempts {
    int failed = 0;
    Clock::time_point next;
  };

  // By pipeline, and then by alert and webhook.
  std::map<std::string, std::map<std::string, Attempts>> attempts_;
};

}  // namespace headrace::daemon
