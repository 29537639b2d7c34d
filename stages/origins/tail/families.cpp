#include "stages/origins/tail/families.h"

#include "stages/origins/tail/rotated_names.h"

namespace headrace::source {

namespace fs = std::filesystem;

bool Families::is_live(const std::string& path) const {
  if (has_compressed_name(path)) return false;
  const std::size_t name_start = path.rfind('/') + 1;
  for (std::size_t end = name_start + 1; end < path.size(); ++end) {
    const std::string live = path.substr(0, end);
    if (has_rotation_suffix(path, live) && scanner_.matches(live.substr(name_start)) &&
        (is_followed_(live) || status_of(live)))
      return false;
  }
  return true;
}

const std::set<std::string, std::less<>>& Families::names_in(const fs::path& folder) {
  const auto [listing, is_new] = listings_.try_emplace(folder);
  std::error_code gone;
  if (is_new) {
    for (const fs::path& path : fs::directory_iterator(folder, gone))
      listing->second.insert(path.filename());
  }
  return listing->second;
}

Lineage::Family Families::of(const std::string& live, std::optional<Identity> identity) {
  const fs::path folder = fs::path(live).parent_path();
  const std::string live_name = fs::path(live).filename();
  const std::string stem = live_name.substr(0, live_name.rfind('.'));
  if (identity) listings_.erase(folder);
  Lineage::Family family;
  if (const auto status = status_of(live)) family.live = {live, *status};
  const bool has_moved = identity && (!family.live || family.live->status.identity != identity);

  const auto& names = names_in(folder);
  for (auto name = has_moved ? names.begin() : names.lower_bound(stem);
       name != names.end() && (has_moved || name->starts_with(stem)); ++name) {
    // While both are there, the compressed one is still being written.
    if (*name == live_name ||
        (has_compressed_name(*name) && names.contains(uncompressed_name(*name)) &&
         uncompressed_name(*name) != live_name))
      continue;
    const std::string path = folder / *name;
    const bool has_infix = has_rotation_infix(*name, live_name);
    const bool is_rotated = has_rotation_suffix(*name, live_name) ||
                            (has_infix && !scanner_.matches(std::string(uncompressed_name(*name))));
    if (!is_rotated && !has_infix && !has_moved) continue;
    const std::optional<FileStatus> status = status_of(path);
    if (!status) continue;
    if (is_rotated) {
      family.rotated.push_back({path, *status});
    } else if (status->identity == identity || (has_infix && !is_followed_(path))) {
      family.strangers.push_back({path, *status});
    }
  }
  return family;
}

}  // namespace headrace::source
