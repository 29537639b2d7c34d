#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>

#include "stages/origins/source/folder_scanner.h"
#include "stages/origins/tail/lineage.h"

namespace headrace::source {

// Tells which files in a folder belong to which live name.
class Families {
 public:
  // `is_followed` says whether a path has a lineage.
  Families(const FolderScanner& scanner, std::function<bool(const std::string&)> is_followed)
      : scanner_(scanner), is_followed_(std::move(is_followed)) {}

  // For a file that matches the pattern: false if it is a rotated one.
  bool is_live(const std::string& path) const;
  // `identity` is that of the generation being read, which may have any name now. Without it, the
  // folder may be taken as it was listed before.
  Lineage::Family of(const std::string& live, std::optional<Identity> identity);
  void forget_listings() { listings_.clear(); }

 private:
  const std::set<std::string, std::less<>>& names_in(const std::filesystem::path& folder);

  const FolderScanner& scanner_;
  std::function<bool(const std::string&)> is_followed_;
  std::map<std::filesystem::path, std::set<std::string, std::less<>>> listings_;
};

}  // namespace headrace::source
