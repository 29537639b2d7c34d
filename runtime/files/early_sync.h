#pragma once

#include <filesystem>

namespace headrace {

// Asks a background thread to sync the file, so that the disk works while records are processed
// and a checkpoint's own sync has little to wait for.
void sync_early(const std::filesystem::path& path);
// Waits for that, and returns its `errno` or 0. Linux reports a failed write-back only once.
int finish_early_sync(const std::filesystem::path& path);

}  // namespace headrace
