#pragma once

#include <filesystem>
#include <stdexcept>

#include "runtime/pipeline/pipeline.h"

namespace headrace {

// Starting over would lose records of which the state has the only copy.
struct WouldLoseRecords : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Forgets what was read, after publishing all that was committed.
void reset_state(const std::filesystem::path& state_folder, FileSystem& files);
// Forgets only the files whose name or path matches one of `globs`, and returns their paths.
std::vector<std::string> reset_files(const Pipeline& pipeline,
                                     const std::vector<std::string>& globs);

}  // namespace headrace
