#include "runtime/files/hive_names.h"

#include <array>
#include <charconv>
#include <filesystem>

#include "formats/byte_scan.h"
#include "record/text.h"

namespace headrace::hive {
namespace {

constexpr std::array<bool, 256> kEscaped = [] {
  std::array<bool, 256> escaped{};
  for (std::size_t control = 0; control < ' '; ++control) escaped[control] = true;
  for (const unsigned char c : std::string_view("\"#%'*/:=?\\\x7F{[]^")) escaped[c] = true;
  return escaped;
}();

std::string unescape(std::string_view escaped) {
  std::string plain;
  for (std::size_t at = 0; at < escaped.size(); ++at) {
    unsigned char byte = 0;
    const bool is_escape = escaped[at] == '%' && at + 2 < escaped.size() &&
                           std::from_chars(&escaped[at + 1], &escaped[at + 2] + 1, byte, 16).ptr ==
                               &escaped[at + 2] + 1;
    plain += is_escape ? static_cast<char>(byte) : escaped[at];
    if (is_escape) at += 2;
  }
  // Escapes in another encoding stay, so that different folders keep different values.
  return is_valid_utf8(plain) ? plain : text::make_valid(escaped);
}

}  // namespace

void append_escaped(std::string_view value, std::string& out) {
  if (value.empty()) out += kNullName;
  const bool would_be_null = value == kNullName;
  for (const char& c : value) {
    const auto byte = static_cast<unsigned char>(c);
    const bool starts_name = c == '.' && (out.empty() || out.back() == '/' || out.back() == '.');
    if (kEscaped[byte] || starts_name || (would_be_null && &c == value.data())) {
      constexpr std::string_view kDigits = "0123456789ABCDEF";
      out += {'%', kDigits[byte / 16], kDigits[byte % 16]};
    } else {
      out += c;
    }
  }
}

std::optional<Key> parse_folder(std::string_view folder) {
  const std::size_t equals = folder.find('=');
  if (equals == 0 || equals == std::string_view::npos) return std::nullopt;
  const std::string_view value = folder.substr(equals + 1);
  return Key{unescape(folder.substr(0, equals)),
             value == kNullName ? std::nullopt : std::optional(unescape(value))};
}

std::vector<Key> parse_path(std::string_view path) {
  std::vector<Key> keys;
  for (const std::filesystem::path& folder : std::filesystem::path(path)) {
    if (std::optional<Key> key = parse_folder(folder.native())) keys.push_back(std::move(*key));
  }
  return keys;
}

}  // namespace headrace::hive
