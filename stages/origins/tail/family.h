#pragma once

#include <algorithm>
#include <string>
#include <system_error>
#include <vector>

#include "stages/origins/source/file_status.h"

namespace headrace::source {

// A file that may hold one generation of a log.
struct Relative : FoundFile {
  enum class Kind : std::uint8_t {
    Rotated,    // By its name and folder.
    Stranger,   // Only its identity or content can show that it belongs.
    Neighbour,  // Likewise, and it is a log of its own, which reads whatever is added to it.
  };
  Kind kind = Kind::Rotated;
};

// A log's files at one moment.
struct Family {
  std::optional<FoundFile> live;
  std::string target;            // Where the live name leads, through any links.
  std::vector<Relative> others;  // The oldest first.

  const Relative* other(const Identity& identity) const {
    const auto found = std::ranges::find(others, identity,
                                         [](const Relative& file) { return file.status.identity; });
    return found == others.end() ? nullptr : &*found;
  }
  bool is_live(const Identity& identity) const { return live && live->status.identity == identity; }
};

// Where a log's files were last seen.
struct Trail {
  Identity identity;  // Of the generation being read.
  std::string target;
  std::vector<FoundFile> files;
};

// For a file that was renamed between being listed and opened. All must be looked at again.
[[noreturn]] inline void throw_moved(const std::string& path) {
  throw std::system_error(std::make_error_code(std::errc::no_such_file_or_directory), path);
}

}  // namespace headrace::source
