#include "runtime/plugins/stamp.h"

#include <elf.h>
#include <fcntl.h>
#include <link.h>

#include <array>
#include <cstring>

#include "runtime/files/descriptor.h"

namespace headrace {
namespace {

constexpr std::string_view kSection = ".headrace_api";  // As in cmake/package/stamp.cpp.in.

template <typename T>
bool read_at(const Descriptor& file, std::uint64_t offset, T& into) {
  return ::pread(file.get(), &into, sizeof into, static_cast<off_t>(offset)) == sizeof into;
}

std::string short_text_at(const Descriptor& file, std::uint64_t offset) {
  std::array<char, 64> bytes{};
  const ssize_t size = ::pread(file.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
  return {bytes.data(), ::strnlen(bytes.data(), std::max<ssize_t>(size, 0))};
}

}  // namespace

std::string_view api_version() { return HEADRACE_API_VERSION; }

std::optional<std::string> api_stamp_of(const std::filesystem::path& library) {
  const Descriptor file = Descriptor::open(library, O_RDONLY | O_NONBLOCK);
  ElfW(Ehdr) header{};
  if (!read_at(file, 0, header) || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
    return std::nullopt;
  const auto read_section = [&](std::size_t index, ElfW(Shdr) & section) {
    return read_at(file, header.e_shoff + index * sizeof section, section);
  };
  ElfW(Shdr) names{};
  if (!read_section(header.e_shstrndx, names)) return std::nullopt;
  ElfW(Shdr) section{};
  for (std::size_t index = 0; index < header.e_shnum && read_section(index, section); ++index) {
    if (short_text_at(file, names.sh_offset + section.sh_name) == kSection)
      return short_text_at(file, section.sh_offset);
  }
  return std::nullopt;
}

}  // namespace headrace
