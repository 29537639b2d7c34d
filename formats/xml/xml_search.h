#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>

#include "formats/xml/xml_path.h"

namespace headrace {

// While a path has chosen nothing: finds the element that it was most likely meant for.
class XmlSearch {
 public:
  // `likeliest` is that element's path, from the text before, and is kept up to date. It stays
  // empty for a document that holds only the parents of its records, since that is just empty.
  XmlSearch(const XmlPath& path, std::string& likeliest) : path_(path), likeliest_(likeliest) {}

  void pass(std::span<const std::string> ancestors, std::string_view name);
  // Throws `FormatError` if there is such an element.
  void conclude() const;

 private:
  const XmlPath& path_;
  std::string& likeliest_;
  std::set<std::string_view> seen_;
};

}  // namespace headrace
