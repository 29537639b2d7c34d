#include <algorithm>

#include "expr/call.h"

// These only cut text. None looks at a disk.
namespace headrace::expr {
namespace {

Text name_of(Text path) {
  const auto separator =
      std::find_if(path.rbegin(), path.rend(), [](char c) { return c == '/' || c == '\\'; });
  return {separator.base(), path.end()};
}

Text parent_of(Text path) {
  path.remove_suffix(name_of(path).size());
  if (path.size() > 1) path.remove_suffix(1);
  return path;
}

Text dot_and_extension(Text path) {
  const Text name = name_of(path);
  return name.substr(std::min(name.rfind('.'), name.size()));
}

Text extension_of(Text path) {
  const Text dotted = dot_and_extension(path);
  return dotted.substr(dotted.empty() ? 0 : 1);
}

Text without_extension(Text path) {
  path.remove_suffix(dot_and_extension(path).size());
  return path;
}

template <Text (*kCut)(Text)>
Value cut(Evaluation&, Text path) {
  return path.empty() ? Value() : Value::text(kCut(path));
}

// Consumes the next name. Empty when there are no more.
Text take_element(Text& path) {
  path.remove_prefix(std::min(path.find_first_not_of('/'), path.size()));
  const Text element = path.substr(0, path.find('/'));
  path.remove_prefix(element.size());
  return element;
}

Value element_at(Evaluation&, Text path, std::int64_t index) {
  if (index < 0) {
    for (Text rest = path; !take_element(rest).empty();) ++index;
  }
  for (; index >= 0 && !path.empty(); --index) {
    const Text element = take_element(path);
    if (index == 0 && !element.empty()) return Value::text(element);
  }
  return {};
}

}  // namespace

std::span<const Function> file_functions() {
  static const Function functions[] = {
      {"file:fileName(path)",
       "What follows the last slash or backslash. Every file: function gives null for an empty "
       "path.",
       cut<name_of>},
      {"file:parentPath(path)", "What comes before that, or / for a file in the root.",
       cut<parent_of>},
      {"file:fileExtension(path)", "What follows the last dot in the file's name.",
       cut<extension_of>},
      {"file:removeExtension(path)", "The path without that dot and extension.",
       cut<without_extension>},
      {"file:pathElement(path, index)",
       "One of the names between slashes, or null. A negative index counts from the end.",
       element_at},
  };
  return functions;
}

}  // namespace headrace::expr
