#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>

namespace headrace {

// For state, summaries and requests. Records are `Value`s, which keep their numbers' digits.
using Json = nlohmann::ordered_json;

// File names and messages may hold bytes that are not UTF-8; those are replaced.
inline std::string dump(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

// For state that is saved as CBOR. Paths are bytes, which JSON text could not carry.
inline Json to_saved(const std::filesystem::path& path) {
  return Json::binary({path.native().begin(), path.native().end()});
}
inline std::filesystem::path from_saved(const Json& saved) {
  return std::string(saved.get_binary().begin(), saved.get_binary().end());
}

}  // namespace headrace
