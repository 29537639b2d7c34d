#include "tests/support/packing.h"

#include <stdexcept>

#include "tests/support/child_process.h"

namespace headrace::test {

std::string filtered(const std::string& command, std::string_view input) {
  const TempFolder folder;
  write_text(folder / "input", input);
  ChildProcess shell({"/bin/bash", "-o", "pipefail", "-c", "(" + command + ") < input"},
                     folder.path());
  if (shell.wait() != 0) throw std::runtime_error(command + " failed: " + shell.err());
  return shell.out();
}

}  // namespace headrace::test
