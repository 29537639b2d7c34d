#include "cli/signals.h"

#include <csignal>

namespace headrace::cli {
namespace {

StopSignal* the_stop = nullptr;

void on_signal(int number) {
  const int error = errno;
  if (number == SIGINT && the_stop->requested()) ::_exit(128 + SIGINT);
  the_stop->request();
  errno = error;
}

}  // namespace

StopSignal& stop_on_signals() {
  // Never destroyed: a signal may come while the program exits.
  if (the_stop == nullptr) the_stop = new StopSignal;
  struct sigaction action{};
  action.sa_flags = SA_RESTART;
  action.sa_handler = on_signal;
  ::sigaction(SIGINT, &action, nullptr);
  ::sigaction(SIGTERM, &action, nullptr);
  // These become errors of the call that caused them, which say what went wrong.
  action.sa_handler = SIG_IGN;
  ::sigaction(SIGPIPE, &action, nullptr);
  ::sigaction(SIGXFSZ, &action, nullptr);
  return *the_stop;
}

}  // namespace headrace::cli
