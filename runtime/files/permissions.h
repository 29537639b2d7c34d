#pragma once

#include <filesystem>

namespace headrace {

// For a file that will replace `old`, if there is one: whoever could not read that one must not be
// able to read this. It gets the same permissions and group, or else none for its own group.
void take_over_permissions(const std::filesystem::path& file, const std::filesystem::path& old);

}  // namespace headrace
