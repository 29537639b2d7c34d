#pragma once

#include <cstdint>
#include <string_view>

// Just enough of XML's syntax to find where elements end. Expat checks the rest.
namespace headrace {

constexpr std::string_view kXmlSpace = " \t\r\n";

struct XmlToken {
  enum Kind : std::uint8_t {
    Start,
    End,
    Empty,      // <a/>
    Text,       // Up to the next '<', or the end of the text in hand.
    Cdata,      // <![CDATA[...]]>
    Ignored,    // A comment, a processing instruction, or the document type.
    Malformed,  // From a '<' up to the next.
  };

  Kind kind;
  std::size_t end;        // `npos` if the text ends first. The kind and name may then change yet.
  std::string_view name;  // Of a tag, or of a start tag that is malformed.

  bool is_whole() const { return end != std::string_view::npos; }
};

XmlToken xml_token_at(std::string_view text, std::size_t at);
// Empty if none starts there.
std::string_view xml_name_at(std::string_view text, std::size_t at);
// The '>' that ends a tag, or a '<' that shows it to be malformed, or `npos`. `quote` is the one
// that is open at `at`, or 0, and is left as it is at the end.
std::size_t find_tag_end(std::string_view text, std::size_t at, char& quote);

// A comment, CDATA section or processing instruction.
struct XmlSection {
  std::string_view opener;
  std::string_view closer;
};
// The one that `text` starts with, or null.
const XmlSection* xml_section_of(std::string_view text);

}  // namespace headrace
