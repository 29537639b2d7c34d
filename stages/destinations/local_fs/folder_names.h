#pragma once

#include <string>

#include "runtime/settings/settings.h"

namespace headrace::local_fs {

// Puts the record's folder below the root into `folder`, or fails the evaluation. Values from the
// record are escaped as Hive does, so that they can neither leave the root nor hide a folder.
void name_folder(const FolderTemplate& path, Evaluation& evaluation, std::string& folder);

}  // namespace headrace::local_fs
