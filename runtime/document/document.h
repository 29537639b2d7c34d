#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/document/diagnostic.h"

namespace headrace {

// A YAML value, and where it stands.
struct Node {
  enum Kind : std::uint8_t { Null, Scalar, List, Map };

  Kind kind = Null;
  std::string text;
  bool quoted = false;
  std::vector<Node> items;
  std::size_t offset = 0;  // In bytes, from the start of the document.

  // Of a map's item.
  std::string key;
  std::size_t key_offset = 0;

  const Node* find(std::string_view wanted) const;
};

// A parsed pipeline file.
class Document {
 public:
  static constexpr std::size_t kMaxBytes = 4'000'000;

  // The root is null if `problems` gained a fault that stops parsing.
  Document(std::string source, std::vector<Diagnostic>& problems);

  const Node& root() const { return root_; }
  Place place_of(std::size_t offset) const;
  // Where byte `index` of a scalar's text stands, through any quoting, folding and indentation.
  std::size_t offset_within(const Node& scalar, std::size_t index) const;

 private:
  std::string source_;
  std::vector<std::size_t> line_starts_;
  Node root_;
};

}  // namespace headrace
