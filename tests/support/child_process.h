#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "tests/support/files.h"

namespace headrace::test {

// A program whose output is captured. It is killed if it outlives this.
class ChildProcess {
 public:
  // `environment` holds NAME=VALUE entries that are added to this process's own.
  ChildProcess(std::vector<std::string> command, const fs::path& folder,
               std::vector<std::string> environment = {});
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  pid_t id() const { return id_; }
  void signal(int number);
  bool has_ended();
  // The exit code, or 128 plus the signal that ended it. Throws at the deadline.
  int wait();

  // What it has printed so far.
  std::string out() const { return read_text(captured_ / "out"); }
  std::string err() const { return read_text(captured_ / "err"); }

 private:
  TempFolder captured_;
  pid_t id_ = 0;
  std::optional<int> code_;
};

struct Exit {
  int code;
  std::string out;
  std::string err;
};

// Runs the built `headrace` in `folder`, to its end.
Exit run_headrace(std::vector<std::string> arguments, const fs::path& folder,
                  std::vector<std::string> environment = {});

}  // namespace headrace::test
