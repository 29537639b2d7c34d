#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace headrace::daemon {

enum class Right : std::uint8_t {
  None,
  Read,  // Status, figures and published queries.
  Full,  // Records, logs, and running code.
};

class Tokens {
 public:
  // Reads the two token files, and makes those that are missing.
  explicit Tokens(const std::filesystem::path& state);

  // For the value of an Authorization header.
  Right right_of(std::string_view authorization) const;
  // The same, but it also takes a token as the password of the Basic scheme, with any user name.
  // A browser sends that unasked, so it never gives more than `Read`.
  Right browser_right_of(std::string_view authorization) const;

 private:
  std::string full_;
  std::string read_;
};

}  // namespace headrace::daemon
