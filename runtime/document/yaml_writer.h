#pragma once

#include <cstdint>
#include <string>

#include "runtime/document/document.h"
#include "runtime/json.h"

namespace headrace {

// Writes YAML as a person would, and each text so that it reads back exactly. No result has a
// final line end. `was` is the node that stood in the same place, if any, whose quotes are kept.
class YamlWriter {
 public:
  // A map's entry with this key is written as a comment. No UTF-8 text has this byte.
  static constexpr const char* kComment = "\xFF";

  // What a JSON string stands for. It matters for one that could pass for a number or a boolean.
  enum class Strings : std::uint8_t {
    Text,      // So such a one is quoted.
    Spelling,  // Any scalar, as it was typed. It is quoted only where the one before it was.
  };

  explicit constexpr YamlWriter(Strings strings) : strings_(strings) {}

  std::string scalar(const Json& value, bool in_flow, const Node* was = nullptr) const;
  // On one line.
  std::string flow(const Json& value, const Node* was = nullptr) const;
  // What follows `key:` or `-`, which stands at `indent`.
  std::string after_key(const Json& value, std::size_t indent, const Node* was = nullptr) const;
  // The lines of a map or list, the first without its indentation.
  std::string block(const Json& value, std::size_t indent = 0, const Node* was = nullptr) const;

 private:
  Strings strings_;
};

}  // namespace headrace
