#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace headrace {

// This program's version and a hash of its stage API, such as "0.1.0+3f1c9a27b4e0". A plugin fits
// only if it was built with the same.
std::string_view api_version();

// The one that `headrace_add_plugin` stamped on a library, read without loading it. Nothing if the
// file has none, is cut short or is no library. Throws `std::system_error`.
std::optional<std::string> api_stamp_of(const std::filesystem::path& library);

}  // namespace headrace
