#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <set>
#include <string>

namespace headrace::source {

// The names in folders. A log grows far more often than its folder changes, so they are kept.
class Listings {
 public:
  struct Listing {
    std::set<std::string, std::less<>> files;
    std::set<std::string, std::less<>> folders;
    std::int64_t modified = 0;  // The folder's time, just before it was listed.
  };

  // It shows at least what happened up to `time`, by the file system's clock, and is valid until
  // the next call. A folder that cannot be read is empty.
  const Listing& of(const std::filesystem::path& folder, std::int64_t time);
  bool has_changed(const std::filesystem::path& folder) const;
  void forget(const std::filesystem::path& folder) { known_.erase(folder); }

 private:
  struct Known {
    Listing listing;
    // Before this, the folder could change again within one tick of its clock.
    std::chrono::steady_clock::time_point settles_at;
    bool is_settled = false;
  };

  std::map<std::filesystem::path, Known> known_;
};

}  // namespace headrace::source
