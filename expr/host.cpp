#include "expr/host.h"

#include <pwd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>

#include "record/text.h"

namespace headrace::expr {

std::string host_name() {
  utsname names{};
  ::uname(&names);
  return text::make_valid(names.nodename);
}

std::string user_name() {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> texts{};
  ::getpwuid_r(::geteuid(), &entry, texts.data(), texts.size(), &found);
  return found != nullptr ? text::make_valid(found->pw_name) : std::to_string(::geteuid());
}

std::int64_t memory_mebibytes() {
  return ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE) >> 20;
}

}  // namespace headrace::expr
