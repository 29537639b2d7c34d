#include "stages/origins/tail/rotated_names.h"

#include <absl/strings/ascii.h>

#include "formats/bytes/compression.h"

namespace headrace::source {
namespace {

// Such as ".1" or "-2027-01-04T10".
bool is_rotation_mark(std::string_view mark) {
  return mark.size() > 1 && absl::ascii_ispunct(mark[0]) && absl::ascii_isdigit(mark[1]) &&
         mark.find_first_not_of("0123456789._-:T") == std::string_view::npos;
}

}  // namespace

std::string_view uncompressed_name(std::string_view name) {
  for (const Compression compression : {Compression::Gzip, Compression::Zstd}) {
    if (name.ends_with(extension_of(compression))) return name.substr(0, name.rfind('.'));
  }
  return name;
}

bool has_compressed_name(std::string_view name) { return uncompressed_name(name) != name; }

bool has_rotation_suffix(std::string_view name, std::string_view live) {
  const std::string_view plain = uncompressed_name(name);
  if (name == live || !plain.starts_with(live)) return false;
  const std::string_view suffix = plain.substr(live.size());
  return suffix.empty() || suffix == ".old" || is_rotation_mark(suffix);
}

bool has_rotation_infix(std::string_view name, std::string_view live) {
  const std::size_t dot = live.rfind('.');
  name = uncompressed_name(name);
  return dot != std::string_view::npos && name.size() > live.size() &&
         name.starts_with(live.substr(0, dot)) && name.ends_with(live.substr(dot)) &&
         is_rotation_mark(name.substr(dot, name.size() - live.size()));
}

}  // namespace headrace::source
