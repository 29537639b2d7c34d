#include "stages/origins/tail/listings.h"

#include <sys/stat.h>
#include <unistd.h>

namespace headrace::source {
namespace {

constexpr std::size_t kMostListings = 4096;

std::int64_t time_of_folder(const std::filesystem::path& folder) {
  struct stat status{};
  if (::stat(folder.c_str(), &status) != 0) return 0;
  return status.st_ctim.tv_sec * 1'000'000'000 + status.st_ctim.tv_nsec;
}

std::chrono::milliseconds tick_of(std::int64_t time) {
  return std::chrono::milliseconds(time % 1'000'000'000 == 0 ? 2000 : 20);
}

}  // namespace

const Listings::Listing& Listings::of(const std::filesystem::path& folder, std::int64_t time) {
  if (known_.size() > kMostListings) known_.clear();
  Known& known = known_[folder];
  if (known.listing.modified > time) return known.listing;
  const std::int64_t modified = time_of_folder(folder);
  const auto now = std::chrono::steady_clock::now();
  if (modified != known.listing.modified) {
    known.settles_at = now + tick_of(modified);
  } else if (known.is_settled) {
    return known.listing;
  }
  known.is_settled = now >= known.settles_at;
  known.listing = {.modified = modified};
  if (::access(folder.c_str(), X_OK) != 0) return known.listing;
  std::error_code gone;
  for (const auto& entry : std::filesystem::directory_iterator(folder, gone)) {
    (entry.is_directory(gone) ? known.listing.folders : known.listing.files)
        .insert(entry.path().filename());
  }
  return known.listing;
}

bool Listings::has_changed(const std::filesystem::path& folder) const {
  const auto known = known_.find(folder);
  return known == known_.end() || known->second.listing.modified != time_of_folder(folder);
}

}  // namespace headrace::source
