#pragma once

#include <filesystem>

namespace headrace {

// Asks a background thread to sync the file, so that the disk works while records are processed
// and a checkpoint's own sync has little to wait for. It is only a head start: the thread opens
// the file for itself, so a failure is still reported to the writer's descriptor.
void sync_early(const std::filesystem::path& path);

}  // namespace headrace
