#pragma once

#include <string>

#include "stages/origins/tail/family.h"

// What the bytes and times of a log's files say about them. These throw `std::system_error`.
namespace headrace::source {

bool looks_copied(const FileStatus& file);
// Empty if it can be read.
std::string why_unreadable(const FoundFile& file);
// Whether `file` was copied from another of the family, which still has all that it holds.
// `present` is the generation being read, which may have any name.
bool is_backup(const FoundFile& file, const Family& family, const Identity& present);

}  // namespace headrace::source
