#pragma once

#include <string>

#include "runtime/json.h"

// A struct in the state, as a list of its fields. New ones go at the end, and an older entry
// leaves them as they are.
namespace headrace::source {

template <typename... Field>
void save_fields(Json& list, const Field&... field) {
  (list.push_back(field), ...);
}

template <typename... Field>
void load_fields(const Json& list, std::size_t first, Field&... field) {
  ((first < list.size() ? void(list[first++].get_to(field)) : void()), ...);
}

inline std::string to_cbor(const Json& json) {
  std::string bytes;
  Json::to_cbor(json, bytes);
  return bytes;
}

}  // namespace headrace::source
