#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/reader.h"
#include "formats/xml/xml_path.h"
#include "formats/xml/xml_search.h"
#include "formats/xml/xml_tokens.h"

namespace headrace {

struct XmlPiece {
  enum Kind : std::uint8_t {
    Element,  // Chosen, and its tags pair up.
    Broken,   // Chosen, and they do not.
    Stray,    // Around the chosen elements, and not in order.
  };

  Kind kind;
  std::string_view text;
  std::string_view fault;  // Of a stray piece.
};

// Finds the chosen elements by their tags alone.
//
// One whose tags do not pair up ends with the first end tag of its name, or before the next start
// tag of its name or the end tag of its parent. So a lost or wrong tag costs one record.
class XmlSplitter {
 public:
  // `open` names the elements that `text` is within, and is kept up to date.
  XmlSplitter(std::string_view text, Ending ending, const XmlPath& path,
              std::vector<std::string>& open)
      : text_(text), ending_(ending), path_(path), open_(open) {}

  // Nothing if the text holds no more, or the next may go on past it.
  std::optional<XmlPiece> next();
  // Goes past the first chosen element, and shows `search` those before it. False if there is none.
  bool find_first(XmlSearch& search);
  // Of all that has been dealt with.
  std::size_t length() const { return at_; }

 private:
  XmlToken token_at(std::size_t at) const;
  bool holds_records() const;
  std::string_view pass(const XmlToken& token);
  std::optional<XmlPiece> take_element(const XmlToken& start);
  std::optional<XmlPiece> take_broken(const XmlToken& start, bool is_too_deep = false);
  XmlPiece take(XmlPiece::Kind kind, std::size_t end, std::string_view fault = {});

  std::string_view text_;
  Ending ending_;
  const XmlPath& path_;
  std::vector<std::string>& open_;
  std::vector<std::string_view> within_;  // The open elements of a record.
  std::size_t at_ = 0;
  XmlSearch* search_ = nullptr;
};

}  // namespace headrace
