#include "daemon/protocol/random_token.h"

#include <absl/strings/escaping.h>
#include <unistd.h>

#include "runtime/files/descriptor.h"

namespace headrace::daemon {

std::string random_token() {
  std::string bytes(32, '\0');
  if (::getentropy(bytes.data(), bytes.size()) != 0) throw_errno("make", "a token");
  return absl::BytesToHexString(bytes);
}

}  // namespace headrace::daemon
