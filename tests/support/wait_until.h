#pragma once

#include <chrono>
#include <functional>
#include <thread>

namespace headrace::test {

// Long enough for a busy machine and a sanitizer. Only a failing test waits it out.
constexpr std::chrono::seconds kDeadline{30};

// False if the deadline passes first.
[[nodiscard]] inline bool wait_until(const std::function<bool()>& condition,
                                     std::chrono::milliseconds deadline = kDeadline) {
  const auto end = std::chrono::steady_clock::now() + deadline;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > end) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

}  // namespace headrace::test
