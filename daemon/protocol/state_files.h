#pragma once

#include <array>
#include <string_view>

// The daemon's own files in its state folder. Beside them, each pipeline has a folder.
namespace headrace::daemon {

constexpr std::string_view kTokenFile = "token";
constexpr std::string_view kReadTokenFile = "read_token";
constexpr std::string_view kUrlFile = "daemon.url";
constexpr std::string_view kLockFile = "daemon.lock";
inline constexpr std::array kStateFiles{kTokenFile, kReadTokenFile, kUrlFile, kLockFile};

}  // namespace headrace::daemon
