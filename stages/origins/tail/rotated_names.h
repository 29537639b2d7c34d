#pragma once

#include <string_view>

// The names that rotation gives to `app.log`.
namespace headrace::source {

bool has_compressed_name(std::string_view name);
// `name` without `.gz` or `.zst`.
std::string_view uncompressed_name(std::string_view name);
// For `app.log.1`, `app.log-20270104.gz`, `app.log.old` or `app.log.gz`: whether it is of `live`.
bool has_rotation_suffix(std::string_view name, std::string_view live);
// The same for `app.1.log` or `app-2027-01-04.log.gz`, which may well be logs of their own.
bool has_rotation_infix(std::string_view name, std::string_view live);

}  // namespace headrace::source
