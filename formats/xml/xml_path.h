#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace headrace {

inline std::string_view without_prefix(std::string_view name) {
  return name.substr(name.find(':') + 1);
}

// `wanted` is `*`, a name with its prefix, or a name that may have any prefix.
inline bool is_named(std::string_view name, std::string_view wanted) {
  return wanted == "*" || wanted == name || wanted == without_prefix(name);
}
bool is_element_pattern(std::string_view wanted);

// Chooses elements by their names and those of their ancestors.
class XmlPath {
 public:
  // With no text, it chooses the children of the root.
  explicit XmlPath(std::string_view text);

  std::string text() const;
  const std::string& last_step() const { return steps_.back(); }
  bool is_valid() const;
  // Whether a step before the last has this very name.
  bool names_a_parent(std::string_view name) const;
  bool matches(std::span<const std::string> ancestors, std::string_view name) const;
  // A document in which `element` has ancestors that fit.
  std::string wrap(std::string_view element) const;

 private:
  bool starts_at_root_;
  std::vector<std::string> steps_;
};

}  // namespace headrace
