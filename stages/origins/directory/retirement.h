#pragma once

#include <filesystem>

#include "runtime/files/file_system.h"
#include "stages/origins/source/file_status.h"

namespace headrace::source {

// Deletes a file that was read and delivered, or moves it to `archive_as` if that is not empty.
// A file that has changed since stays, and so does a namesake in the archive.
void retire(const FoundFile& file, const std::filesystem::path& archive_as, FileSystem& files);

}  // namespace headrace::source
