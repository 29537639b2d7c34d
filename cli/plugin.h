#pragma once

#include <string>

// Each command returns the program's exit code.
namespace headrace::cli {

// Adds their stages to the catalogue. With `warn`, it logs those that it refuses.
void use_plugins(bool warn);

int new_plugin(const std::string& name);
// `source` is a CMake project or a built library.
int install_plugin(const std::string& source);
int list_plugins();
int remove_plugin(const std::string& name);

}  // namespace headrace::cli
