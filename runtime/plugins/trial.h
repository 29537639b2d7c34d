#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace headrace {

// Loads a library in a child process, so that a crash or a hang harms nothing, and has each of its
// stages declare its settings. Returns their types, or throws `std::runtime_error` with the reason.
// It forks, so no other thread may be running.
std::vector<std::string> try_plugin(const std::filesystem::path& library);

// Loads it for good, whereupon its stages register themselves. Throws `std::runtime_error`.
void open_plugin(const std::filesystem::path& library);

}  // namespace headrace
