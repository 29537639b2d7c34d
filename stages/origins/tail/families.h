#pragma once

#include <functional>
#include <string>

#include "stages/origins/source/folder_scanner.h"
#include "stages/origins/tail/family.h"
#include "stages/origins/tail/listings.h"

namespace headrace::source {

// Tells which files belong to which live name.
class Families {
 public:
  // `is_followed` says whether a path has a lineage that has begun to read.
  Families(const FolderScanner& scanner, std::function<bool(const std::string&)> is_followed)
      : scanner_(scanner), is_followed_(std::move(is_followed)) {}

  // For a file that matches the pattern: false if it is a rotated one.
  bool is_live(const std::string& path) const;

  enum class Reach : std::uint8_t {
    // Names like the log's: beside it and its links' targets, in their archive folders, and
    // wherever its files were seen before.
    Near,
    Far,  // For a generation that has gone: also under any name, and in any folder one below.
  };
  Family of(const std::string& live, const Trail& trail, Reach reach);

 private:
  class Search;

  const FolderScanner& scanner_;
  std::function<bool(const std::string&)> is_followed_;
  Listings listings_;
};

}  // namespace headrace::source
