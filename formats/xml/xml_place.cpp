#include "formats/xml/xml_place.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

namespace headrace {

// No name or closer holds a space or a slash.
std::string XmlPlace::save() const {
  std::string saved = fmt::format("xml {}", fmt::join(open, "/"));
  if (likeliest) return fmt::format("{} {}", saved, *likeliest);
  if (!skipping) return saved;
  return fmt::format("{} {} {} {} {}", saved, skipping->name, skipping->depth,
                     static_cast<int>(skipping->inside), skipping->closer);
}

std::optional<XmlPlace> XmlPlace::load(const std::string& saved) {
  const std::vector<std::string> parts = absl::StrSplit(saved, ' ');
  if (parts[0] != "xml" || (parts.size() != 2 && parts.size() != 3 && parts.size() != 6))
    return std::nullopt;
  XmlPlace place{absl::StrSplit(parts[1], '/', absl::SkipEmpty())};
  if (parts.size() == 3) place.likeliest = parts[2];
  if (parts.size() <= 3) return place;
  std::uint64_t depth = 0;
  int inside = 0;
  if (!absl::SimpleAtoi(parts[3], &depth) || !absl::SimpleAtoi(parts[4], &inside)) {
    return std::nullopt;
  }
  place.skipping = {parts[2], depth, static_cast<Skipping::Inside>(inside), parts[5]};
  return place;
}

}  // namespace headrace
