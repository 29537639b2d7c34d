#include "runtime/files/descriptor.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <system_error>

namespace headrace {

void throw_errno(std::string_view action, const std::filesystem::path& path) {
  const int error = errno;
  throw std::system_error(error, std::generic_category(),
                          fmt::format("cannot {} {}", action, path.native()));
}

Descriptor Descriptor::open(const std::filesystem::path& path, int flags, unsigned mode) {
  Descriptor opened(::open(path.c_str(), flags | O_CLOEXEC, mode));
  if (!opened) throw_errno((flags & O_CREAT) != 0 ? "create" : "open", path);
  return opened;
}

std::string read_file(const std::filesystem::path& path, std::size_t limit) {
  const Descriptor file = Descriptor::open(path, O_RDONLY);
  std::string content;
  char block[16'384];
  while (content.size() < limit) {
    const ssize_t got = ::read(file.get(), block, std::min(sizeof block, limit - content.size()));
    if (got < 0) throw_errno("read", path);
    if (got == 0) break;
    content.append(block, got);
  }
  return content;
}

}  // namespace headrace
