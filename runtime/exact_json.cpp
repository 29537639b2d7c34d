#include "runtime/exact_json.h"

#include <simdjson.h>

namespace headrace {
namespace {

namespace ondemand = simdjson::ondemand;

Json number_of(std::string_view token) {
  token = token.substr(0, token.find_first_of(" \t\r\n"));  // It runs on to the next one.
  Json number = Json::parse(token, nullptr, false);
  return number.is_number() && dump(number) == token ? number : verbatim(token);
}

Json convert(ondemand::value value) {
  switch (value.type().value()) {
    case ondemand::json_type::object: {
      Json map = Json::object();
      for (ondemand::field field : value.get_object()) {
        const std::string key(field.unescaped_key().value());
        map[key] = convert(field.value());
      }
      return map;
    }
    case ondemand::json_type::array: {
      Json list = Json::array();
      for (auto item : value.get_array()) list.push_back(convert(item.value()));
      return list;
    }
    case ondemand::json_type::number:
      return number_of(value.raw_json_token());
    case ondemand::json_type::string:
      return std::string(value.get_string().value());
    case ondemand::json_type::boolean:
      return value.get_bool().value();
    default:
      return nullptr;
  }
}

}  // namespace

Json verbatim(std::string_view text) { return Json::binary({text.begin(), text.end()}); }

Json parse_exact(const std::string& text) {
  const simdjson::padded_string padded(text);
  ondemand::parser parser;
  ondemand::document document = parser.iterate(padded);
  return convert(document.get_value());
}

std::string dump_exact(const Json& json) {
  if (json.is_binary()) return {json.get_binary().begin(), json.get_binary().end()};
  if (!json.is_structured()) return dump(json);
  std::string items;
  for (const auto& [key, item] : json.items()) {
    if (!items.empty()) items += ',';
    items += (json.is_object() ? dump(key) + ':' : "") + dump_exact(item);
  }
  return json.is_object() ? '{' + items + '}' : '[' + items + ']';
}

}  // namespace headrace
