#include "formats/xml/xml_path.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>

#include "formats/xml/xml_tokens.h"
#include "record/value.h"

namespace headrace {

bool is_element_pattern(std::string_view wanted) {
  return wanted == "*" || (!wanted.empty() && xml_name_at(wanted, 0) == wanted);
}

XmlPath::XmlPath(std::string_view text) {
  if (text.empty()) text = "/*/*";
  starts_at_root_ = text.starts_with('/');
  steps_ = absl::StrSplit(std::string(text.substr(starts_at_root_ ? 1 : 0)), '/');
}

std::string XmlPath::text() const {
  return fmt::format("{}{}", starts_at_root_ ? "/" : "", fmt::join(steps_, "/"));
}

bool XmlPath::is_valid() const {
  return steps_.size() <= kMaxDepth && std::ranges::all_of(steps_, is_element_pattern);
}

bool XmlPath::names_a_parent(std::string_view name) const {
  return std::any_of(steps_.begin(), steps_.end() - 1,
                     [&](const std::string& step) { return step != "*" && is_named(name, step); });
}

bool XmlPath::matches(std::span<const std::string> ancestors, std::string_view name) const {
  const std::size_t above = steps_.size() - 1;
  if (starts_at_root_ ? ancestors.size() != above : ancestors.size() < above) return false;
  return is_named(name, steps_.back()) &&
         std::ranges::equal(ancestors.last(above), std::span(steps_).first(above), is_named);
}

std::string XmlPath::wrap(std::string_view element) const {
  std::string before;
  std::string after;
  for (const std::string& step : std::span(steps_).first(steps_.size() - 1)) {
    const std::string name = step == "*" ? "_" : step;
    before += fmt::format("<{}>", name);
    after.insert(0, fmt::format("</{}>", name));
  }
  return fmt::format("{}{}{}\n", before, element, after);
}

}  // namespace headrace
