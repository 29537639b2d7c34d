#include "runtime/output/file_claims.h"

#include <sys/stat.h>

namespace headrace {

std::shared_ptr<FileClaims> FileClaims::of(const Environment& environment) {
  return environment.shared<FileClaims>("file claims",
                                        [] { return std::make_shared<FileClaims>(); });
}

void FileClaims::claim_name(const std::filesystem::path& path) {
  if (!names_.insert(path).second)
    throw std::runtime_error("two destinations write the file " + path.native());
}

void FileClaims::add_input(const std::filesystem::path& path) {
  if (struct stat status{}; !swapped_roots.empty() && ::stat(path.c_str(), &status) == 0)
    inputs_.emplace(status.st_dev, status.st_ino);
}

bool FileClaims::is_input(const std::filesystem::path& path) const {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 && inputs_.contains({status.st_dev, status.st_ino});
}

}  // namespace headrace
