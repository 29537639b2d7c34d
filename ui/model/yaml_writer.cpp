#include "ui/model/yaml_writer.h"

#include <yaml-cpp/emitter.h>

#include <algorithm>

namespace headrace::ui {
namespace {

const Node* item_of(const Node* was, const std::string& key, std::size_t index) {
  if (was == nullptr) return nullptr;
  if (was->kind == Node::Map) return was->find(key);
  return index < was->items.size() ? &was->items[index] : nullptr;
}

std::string write_leaf(const Json& value, bool in_flow, const Node* was) {
  if (value.is_null()) return "~";
  const auto& text = value.get_ref<const std::string&>();
  return write_scalar(text, in_flow, was != nullptr && was->quoted && was->text == text);
}

bool fits_block_scalar(const std::string& text) {
  const auto is_control = [](unsigned char c) { return c < ' ' && c != '\n' && c != '\t'; };
  const std::size_t first = text.find_first_not_of('\n');
  const std::size_t last = text.find_last_not_of(" \t\n");
  return text.contains('\n') && last != std::string::npos && text[first] != ' ' &&
         text[first] != '\t' && text.find('\n', last) >= text.size() - 1 &&
         std::ranges::none_of(text, is_control);
}

bool fits_one_line(const Json& list) {
  const auto is_word = [](const Json& item) {
    return item.is_string() && write_scalar(item, true) == item.get_ref<const std::string&>();
  };
  return std::ranges::all_of(list, is_word) && dump(list).size() < 80;
}

}  // namespace

std::string write_scalar(const std::string& text, bool in_flow, bool quoted) {
  YAML::Emitter out;
  if (in_flow) out << YAML::Flow << YAML::BeginSeq;
  if (quoted || text.starts_with("---") || text.starts_with("...")) out << YAML::DoubleQuoted;
  out << text;
  return out.c_str() + (in_flow ? 1 : 0);
}

std::string write_flow(const Json& value, const Node* was) {
  if (!value.is_structured()) return write_leaf(value, true, was);
  std::string text;
  std::size_t index = 0;
  for (const auto& [key, item] : value.items()) {
    if (index > 0) text += ", ";
    if (value.is_object()) text += write_scalar(key, true) + ": ";
    text += write_flow(item, item_of(was, key, index++));
  }
  return value.is_object() ? '{' + text + '}' : '[' + text + ']';
}

std::string write_value(const Json& value, std::size_t indent, const Node* was) {
  const std::string deeper = '\n' + std::string(indent + 2, ' ');
  if (value.is_null()) return "";
  if (value.is_string() && fits_block_scalar(value)) {
    std::string text = value;
    const bool ends_line = text.ends_with('\n');
    if (ends_line) text.pop_back();
    std::string lines;
    for (std::size_t at = 0; at <= text.size();) {
      const std::size_t end = std::min(text.find('\n', at), text.size());
      lines += end == at ? "\n" : deeper + text.substr(at, end - at);
      at = end + 1;
    }
    return (ends_line ? " |" : " |-") + lines;
  }
  if (value.is_string()) return ' ' + write_leaf(value, false, was);
  if (value.empty() || (value.is_array() && fits_one_line(value)))
    return ' ' + write_flow(value, was);
  return deeper + write_block(value, indent + 2, was);
}

std::string write_block(const Json& value, std::size_t indent, const Node* was) {
  std::string text;
  std::size_t index = 0;
  for (const auto& [key, item] : value.items()) {
    if (index > 0) text += '\n' + std::string(indent, ' ');
    const Node* old = item_of(was, key, index++);
    if (value.is_object()) {
      text += write_scalar(key, false) + ':' + write_value(item, indent, old);
    } else if (item.is_object() && !item.empty()) {
      text += "- " + write_block(item, indent + 2, old);
    } else {
      text += '-' + write_value(item, indent, old);
    }
  }
  return text;
}

}  // namespace headrace::ui
