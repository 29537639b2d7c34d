#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace headrace {

// Where in a document a cut falls.
struct XmlPlace {
  // Within something that is too long to hold.
  struct Skipping {
    enum Inside : std::uint8_t { Nothing, Text, Section, Tag, OwnStartTag };

    std::string name;         // Of the element, if it is one,
    std::uint64_t depth = 0;  // and how many of that name are open.
    Inside inside = Nothing;
    std::string closer;  // Of the section, or of the quoted value within the tag.

    bool operator==(const Skipping&) const = default;
  };

  std::vector<std::string> open;  // The elements around the records, from the root down.
  std::optional<Skipping> skipping;
  // Until an element is chosen, which skipping also ends: what an `XmlSearch` has found.
  std::optional<std::string> likeliest;

  bool operator==(const XmlPlace&) const = default;

  std::string save() const;
  // Nothing if `save` did not write it.
  static std::optional<XmlPlace> load(const std::string& saved);
};

}  // namespace headrace
