#include "stages/origins/tail/families.h"

#include <limits>

#include "stages/origins/tail/rotated_names.h"

namespace headrace::source {

namespace fs = std::filesystem;

namespace {

constexpr std::size_t kMostLinks = 8;
constexpr int kMostSearches = 4;

// `path`, and each that it leads to. The last may be missing, as in the middle of a rotation.
std::vector<fs::path> through_links(const fs::path& path) {
  std::vector<fs::path> paths{path};
  for (std::error_code error; paths.size() <= kMostLinks;) {
    const fs::path target = paths.back().parent_path() / fs::read_symlink(paths.back(), error);
    if (error) break;
    paths.push_back(fs::weakly_canonical(target.parent_path(), error) / target.filename());
  }
  return paths;
}

// Within one tick of the clock, `log.2` comes before `log.1`.
bool is_older(const FoundFile& a, const FoundFile& b) {
  return std::tuple(a.status.modified, a.status.identity.born, b.path.size(),
                    std::string_view(b.path)) < std::tuple(b.status.modified,
                                                           b.status.identity.born, a.path.size(),
                                                           std::string_view(a.path));
}

}  // namespace

// One look through the folders for one log's files.
class Families::Search {
 public:
  Search(Families& families, const std::string& live, const Trail& trail, Reach reach)
      : families_(families), trail_(trail), reach_(reach), names_(through_links(live)) {
    family.target = names_.back();
    if (!trail.target.empty() && trail.target != family.target) names_.emplace_back(trail.target);
    if (const auto status = status_of(live)) {
      family.live = {live, *status};
      seen_.insert(status->identity);
      // A copy is made before the truncation, so any listing since then has it.
      if (reach == Reach::Near) time_ = status->changed;
    }

    for (const fs::path& name : names_) add_place(name.parent_path(), Place::Known);
    const std::vector<std::pair<fs::path, Place>> homes = places_;
    for (const auto& [folder, place] : homes) add_places_below(folder);
    for (const FoundFile& file : trail.files)
      add_place(fs::path(file.path).parent_path(), Place::Known);
    for (const auto& [folder, place] : places_) look_in(folder, place);
    for (const auto& [path, seen] : trail.files) {
      if (seen_.contains(seen.identity)) continue;
      if (const auto status = status_of(path); status && status->identity == seen.identity)
        add({path, *status}, kind_of_stranger(path));
    }
    std::ranges::sort(family.others, is_older);

    const std::optional<FileStatus> now = status_of(live);
    is_steady &= now ? family.is_live(now->identity) : !family.live;
  }

  Family family;
  bool is_steady = true;  // Nothing was renamed under it.

 private:
  using Kind = Relative::Kind;
  enum class Place : std::uint8_t { Archive, Known, Unknown };

  void add_place(const fs::path& folder, Place place) {
    const auto known = std::ranges::find(places_, folder, &std::pair<fs::path, Place>::first);
    if (known == places_.end()) {
      places_.emplace_back(folder, place);
    } else {
      known->second = std::min(known->second, place);
    }
  }

  void add_places_below(const fs::path& folder) {
    const auto& below = families_.listings_.of(folder, time_).folders;
    const auto add_below = [&](std::string_view name, Place place) {
      if (!families_.scanner_.excluded.contains(folder / name))
        places_.emplace_back(folder / name, place);
    };
    for (const std::string_view name : kArchiveFolders) {
      if (below.contains(name)) add_below(name, Place::Archive);
    }
    if (reach_ == Reach::Near) return;
    for (const std::string& name : below) {
      if (!std::ranges::contains(kArchiveFolders, name)) add_below(name, Place::Unknown);
    }
  }

  void look_in(const fs::path& folder, Place place) {
    const auto& files = families_.listings_.of(folder, time_).files;
    bool has_changed = false;
    const auto look_at = [&](const std::string& name, std::optional<Kind> kind) {
      // While both are there, the compressed one is still being written.
      const std::string_view plain = uncompressed_name(name);
      if (plain != name && files.contains(plain) && !std::ranges::contains(names_, folder / plain))
        return;
      const std::string path = folder / name;
      const std::optional<FileStatus> status = status_of(path);
      if (!status) {
        has_changed |= kind && !std::ranges::contains(names_, fs::path(path));
      } else if (kind || status->identity == trail_.identity) {
        add({path, *status}, kind ? *kind : kind_of_stranger(path));
      }
    };

    for (const fs::path& log : names_) {
      const std::string live = log.filename();
      const std::string stem = live.substr(0, live.rfind('.'));
      // The rotated files beside another log of this name are that one's.
      const bool is_taken = place != Place::Archive && files.contains(live) &&
                            !std::ranges::contains(names_, folder / live);
      if (is_taken && reach_ == Reach::Near) continue;
      for (auto name = files.lower_bound(stem); name != files.end() && name->starts_with(stem);
           ++name) {
        const auto kind = is_taken ? std::nullopt : kind_of(folder, *name, live, place);
        if (kind || reach_ == Reach::Far) look_at(*name, kind);
      }
    }
    if (reach_ == Reach::Far && place != Place::Unknown) {
      for (const std::string& name : files) {
        const bool is_rotated = was_target(folder, name) && !is_own_log(folder / name);
        look_at(name, is_rotated ? std::optional(Kind::Rotated) : std::nullopt);
      }
      has_changed |= families_.listings_.has_changed(folder);
    }
    if (has_changed) families_.listings_.forget(folder);
    is_steady &= !has_changed;
  }

  std::optional<Kind> kind_of(const fs::path& folder, const std::string& name,
                              const std::string& live, Place place) const {
    const FolderScanner& scanner = families_.scanner_;
    const bool has_infix = has_rotation_infix(name, live);
    const bool is_rotated = has_infix || has_rotation_suffix(name, live);
    if (!is_rotated && !has_related_name(name, live)) return std::nullopt;
    const fs::path path = folder / name;
    const bool may_be_followed = has_infix && (place != Place::Archive || scanner.subfolders) &&
                                 scanner.matches(std::string(uncompressed_name(name)));
    if (may_be_followed || is_own_log(path)) {
      const bool is_free = reach_ == Reach::Far && !families_.is_followed_(path);
      return is_free ? std::optional(Kind::Neighbour) : std::nullopt;
    }
    return is_rotated && place != Place::Unknown ? Kind::Rotated : Kind::Stranger;
  }

  Kind kind_of_stranger(const std::string& path) const {
    return is_own_log(path) ? Kind::Neighbour : Kind::Stranger;
  }

  bool is_own_log(const fs::path& path) const {
    const FolderScanner& scanner = families_.scanner_;
    const bool is_scanned = scanner.subfolders
                                ? path.native().starts_with((scanner.root / "").native())
                                : path.parent_path() == scanner.root;
    return is_scanned && scanner.matches(path.filename()) && families_.is_live(path);
  }

  // A link that is pointed at each day's file in turn may have passed some since it was last seen.
  bool was_target(const fs::path& folder, const std::string& name) const {
    return trail_.target != family.target &&
           is_numbered_between((folder / name).native(), trail_.target, family.target);
  }

  void add(const FoundFile& file, Kind kind) {
    if (seen_.insert(file.status.identity).second) family.others.push_back({file, kind});
  }

  Families& families_;
  const Trail& trail_;
  Reach reach_;
  std::vector<fs::path> names_;  // Of the live file, now or when it was last seen.
  std::int64_t time_ = std::numeric_limits<std::int64_t>::max();
  std::vector<std::pair<fs::path, Place>> places_;
  std::set<Identity> seen_;
};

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

Family Families::of(const std::string& live, const Trail& trail, Reach reach) {
  for (int searches = 1; true; ++searches) {
    Search search(*this, live, trail, reach);
    if (search.is_steady || searches == kMostSearches) return std::move(search.family);
  }
}

}  // namespace headrace::source
