#include "formats/xml/xml_search.h"

#include <fmt/format.h>

#include <cstdint>

#include "formats/reader.h"
#include "record/text.h"

namespace headrace {
namespace {

enum class Likeness : std::uint8_t { None, Near, Same };

Likeness likeness_to(const XmlPath& path, std::string_view name) {
  const std::string own(without_prefix(name.substr(name.rfind('/') + 1)));
  const std::string_view wanted = without_prefix(path.last_step());
  if (text::fold(own) == text::fold(wanted)) return Likeness::Same;
  return wanted == "*" || text::suggest(wanted, {&own, 1}).empty() ? Likeness::None
                                                                   : Likeness::Near;
}

}  // namespace

void XmlSearch::pass(std::span<const std::string> ancestors, std::string_view name) {
  if (path_.names_a_parent(name) || (!ancestors.empty() && !seen_.insert(name).second)) return;
  const Likeness likeness = likeness_to(path_, name);
  if (ancestors.empty() && likeness != Likeness::Same) return;
  if (!likeliest_.empty() && likeness <= likeness_to(path_, likeliest_)) return;
  likeliest_ =
      fmt::format("/{}{}{}", fmt::join(ancestors, "/"), ancestors.empty() ? "" : "/", name);
}

void XmlSearch::conclude() const {
  if (likeliest_.empty()) return;
  const std::string shown = text::abbreviate(likeliest_, 200);
  throw FormatError(fmt::format("`element: {}` chooses nothing in the document{}", path_.text(),
                                likeness_to(path_, likeliest_) == Likeness::None
                                    ? fmt::format(", which has elements such as '{}'", shown)
                                    : fmt::format(". Did you mean '{}'?", shown)));
}

}  // namespace headrace
