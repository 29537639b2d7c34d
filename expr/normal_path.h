#pragma once

#include <filesystem>

namespace headrace {

// Absolute, and with no `.`, `..` or trailing slash, so that two spellings compare equal.
inline std::filesystem::path normal_path(const std::filesystem::path& path) {
  // The added step takes a trailing slash away with it.
  return std::filesystem::absolute(path / "-").lexically_normal().parent_path();
}

}  // namespace headrace
