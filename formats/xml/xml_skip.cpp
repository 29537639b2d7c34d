#include "formats/xml/xml_skip.h"

#include <algorithm>

#include "formats/not_found.h"
#include "formats/xml/xml_tokens.h"

namespace headrace {
namespace {

using Skipping = XmlPlace::Skipping;

// Goes into a token that is too long, or text that is not ended yet. Returns where it now is.
std::size_t enter(std::string_view text, const XmlToken& token, Skipping& skipping) {
  if (const XmlSection* section = xml_section_of(text)) {
    skipping.inside = Skipping::Section;
    skipping.closer = section->closer;
    return section->opener.size();
  }
  if (token.kind == XmlToken::Start) {
    skipping.inside = token.name == skipping.name ? Skipping::OwnStartTag : Skipping::Tag;
  } else {
    skipping.inside = Skipping::Text;
    if (token.kind == XmlToken::End && token.name == skipping.name) --skipping.depth;
  }
  return 1;
}

// Returns the end of the token, or as much of it as need not be seen again.
std::size_t leave(std::string_view text, std::size_t at, Skipping& skipping) {
  std::size_t end = kNone;
  if (skipping.inside == Skipping::Text) {
    end = text.find('<', at);
    if (end == kNone) return text.size();
  } else if (skipping.inside == Skipping::Section) {
    end = text.find(skipping.closer, at);
    if (end == kNone) return text.size() - std::min(text.size() - at, skipping.closer.size() - 1);
    end += skipping.closer.size();
  } else {
    char quote = skipping.closer[0];
    end = find_tag_end(text, at, quote);
    skipping.closer.assign(quote != 0 ? 1 : 0, quote);
    if (end == kNone) return text.size() - (at < text.size() && text.back() == '/' ? 1 : 0);
    const bool is_empty = text[end] == '>' && end > at && text[end - 1] == '/';
    if (skipping.inside == Skipping::OwnStartTag && !is_empty) ++skipping.depth;
    if (text[end] == '>') ++end;
  }
  skipping.inside = Skipping::Nothing;
  skipping.closer.clear();
  return end;
}

std::size_t skip_from(std::string_view text, std::size_t at, Ending ending, XmlPlace& place) {
  Skipping& skipping = *place.skipping;
  while (true) {
    if (skipping.inside != Skipping::Nothing) at = leave(text, at, skipping);
    if (skipping.inside == Skipping::Nothing && skipping.depth == 0) break;
    if (skipping.inside != Skipping::Nothing || at == text.size()) return at;
    const XmlToken token = xml_token_at(text, at);
    if (!token.is_whole()) {
      if (at > 0 || ending != Ending::Full) return at;
      at = enter(text, token, skipping);
      continue;
    }
    if (token.name == skipping.name) {
      if (token.kind == XmlToken::End) --skipping.depth;
      if (token.kind == XmlToken::Start || token.kind == XmlToken::Malformed) ++skipping.depth;
    }
    at = token.end;
  }
  place.skipping.reset();
  return at;
}

}  // namespace

std::size_t start_skipping_xml(std::string_view text, XmlPlace& place) {
  const XmlToken token = xml_token_at(text, 0);
  Skipping& skipping = place.skipping.emplace(Skipping());
  if (token.kind != XmlToken::End) skipping.name = token.name;
  if (!token.is_whole() || skipping.name.empty()) {
    return skip_from(text, enter(text, token, skipping), Ending::More, place);
  }
  skipping.depth = 1;
  return skip_from(text, token.end, Ending::More, place);
}

std::size_t skip_xml(std::string_view text, Ending ending, XmlPlace& place) {
  const std::size_t length = skip_from(text, 0, ending, place);
  return place.skipping && ending == Ending::Final ? text.size() : length;
}

}  // namespace headrace
