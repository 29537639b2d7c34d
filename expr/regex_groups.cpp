#include "expr/regex_groups.h"

#include <re2/re2.h>

namespace headrace {

std::vector<NamedGroup> named_groups(std::string_view pattern) {
  const RE2 re2(with_re2_group_names(pattern), RE2::Quiet);
  std::vector<NamedGroup> groups;
  for (const auto& [number, name] : re2.CapturingGroupNames())
    groups.push_back({name, static_cast<std::size_t>(number)});
  return groups;
}

std::string with_re2_group_names(std::string_view pattern) {
  if (!pattern.contains("(?<")) return std::string(pattern);
  // Quoted text, an escape and a class are passed over whole, since a bracket in them is literal.
  static const RE2 kToken(
      R"re((?s)(\\Q.*?(?:\\E|$)|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*\]?|\(\?<\w|.))re");
  std::string result;
  re2::StringPiece rest(pattern.data(), pattern.size());
  for (std::string token; RE2::Consume(&rest, kToken, &token);) {
    if (token.starts_with("(?<")) {
      result.append("(?P").append(token, 2);
    } else {
      result.append(token);
    }
  }
  return result.append(rest.data(), rest.size());
}

}  // namespace headrace
