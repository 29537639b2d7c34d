#pragma once

#include <unistd.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

namespace headrace {

// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor() {
    if (fd_ >= 0) ::close(fd_);
  }

  // Throws `std::system_error`.
  static Descriptor open(const std::filesystem::path& path, int flags, unsigned mode = 0);

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_ = -1;
};

// Throws `std::system_error` for `errno`: "cannot ACTION PATH: reason".
[[noreturn]] void throw_errno(std::string_view action, const std::filesystem::path& path);

// At most `limit` bytes. Throws `std::system_error`.
std::string read_file(const std::filesystem::path& path, std::size_t limit = std::string::npos);

}  // namespace headrace
