#include "formats/xml/xml_splitter.h"

#include <algorithm>

#include "formats/byte_scan.h"

namespace headrace {
namespace {

static_assert(kMaxDepth == 128, "a message below states the limit");
constexpr std::size_t kMaxNameBytes = 1024;

// Those around the records are saved with the position.
bool may_be_saved(std::string_view name) {
  return name.size() <= kMaxNameBytes && is_valid_utf8(name);
}

}  // namespace

std::optional<XmlPiece> XmlSplitter::next() {
  while ((at_ = std::min(text_.find_first_not_of(kXmlSpace, at_), text_.size())) < text_.size()) {
    const XmlToken token = token_at(at_);
    if (!token.is_whole()) {
      if (ending_ != Ending::Final) break;
      return take(XmlPiece::Stray, text_.size(),
                  "a comment, CDATA section or declaration is not closed");
    }
    if (!token.name.empty() && token.kind != XmlToken::End) {
      if (path_.matches(open_, token.name)) return take_element(token);
      if (open_.size() == kMaxDepth || !may_be_saved(token.name)) {
        const std::optional<XmlPiece> element = take_element(token);
        if (!element) break;
        return XmlPiece{XmlPiece::Stray, element->text,
                        open_.size() == kMaxDepth
                            ? "it nests more than 128 levels deep"
                            : "a name is too long, or not valid in the `charset`"};
      }
      if (search_ != nullptr) search_->pass(open_, token.name);
    }
    const std::string_view fault = pass(token);
    if (fault.empty()) {
      at_ = token.end;
    } else if (token.kind == XmlToken::Text && token.end == text_.size() &&
               ending_ != Ending::Final) {
      break;
    } else {
      return take(XmlPiece::Stray, token.end, fault);
    }
  }
  return std::nullopt;
}

bool XmlSplitter::find_first(XmlSearch& search) {
  search_ = &search;
  std::optional<XmlPiece> piece = next();
  while (piece && piece->kind == XmlPiece::Stray) piece = next();
  search_ = nullptr;
  return piece.has_value();
}

// A chunk may end just before the '<' that showed a tag to be malformed.
XmlToken XmlSplitter::token_at(std::size_t at) const {
  const XmlToken token = xml_token_at(text_, at);
  const bool is_tag = token.kind != XmlToken::Cdata && token.kind != XmlToken::Ignored;
  if (token.is_whole() || !is_tag || ending_ != Ending::Final) return token;
  return {XmlToken::Malformed, text_.size(), token.kind == XmlToken::Start ? token.name : ""};
}

// Whether each child here is a record. If so, text between them would be lost unnoticed.
bool XmlSplitter::holds_records() const { return open_.empty() || path_.matches(open_, {}); }

// For what is not within a record. Returns what is wrong with it, or nothing.
std::string_view XmlSplitter::pass(const XmlToken& token) {
  switch (token.kind) {
    case XmlToken::Start:
      open_.emplace_back(token.name);
      return {};
    case XmlToken::End: {
      const auto opener = std::find(open_.rbegin(), open_.rend(), token.name);
      if (opener == open_.rend()) return "an end tag has no start tag";
      const bool is_innermost = opener == open_.rbegin();
      open_.erase(opener.base() - 1, open_.end());
      return is_innermost ? "" : "an element before this end tag is not closed";
    }
    case XmlToken::Text:
    case XmlToken::Cdata:
      return holds_records() ? "text stands outside the elements that `element` chooses" : "";
    case XmlToken::Malformed:
      return "a tag is malformed";
    default:
      return {};
  }
}

std::optional<XmlPiece> XmlSplitter::take_element(const XmlToken& start) {
  within_.clear();
  for (XmlToken token = start; token.is_whole(); token = token_at(token.end)) {
    if (token.kind == XmlToken::Start) within_.push_back(token.name);
    if (token.kind == XmlToken::Malformed) return take_broken(start);
    if (within_.size() > kMaxDepth) return take_broken(start, true);
    if (token.kind == XmlToken::End) {
      if (token.name != within_.back()) return take_broken(start);
      within_.pop_back();
    }
    if (within_.empty()) return take(XmlPiece::Element, token.end);
    if (token.end == text_.size()) break;
  }
  const bool may_yet_close = ending_ == Ending::More || (ending_ == Ending::Full && at_ > 0);
  return may_yet_close ? std::nullopt : take_broken(start);
}

std::optional<XmlPiece> XmlSplitter::take_broken(const XmlToken& start, bool is_too_deep) {
  std::size_t inner = 0;  // Open elements with its name, which must not pass for records.
  for (std::size_t at = start.end; at < text_.size();) {
    const XmlToken token = token_at(at);
    if (!token.is_whole()) break;
    const bool is_end = token.kind == XmlToken::End;
    if (token.name != start.name) {
      if (is_end && inner == 0 && !open_.empty() && token.name == open_.back())
        return take(XmlPiece::Broken, at);
    } else if (is_end ? inner == 0 : !is_too_deep) {
      return take(XmlPiece::Broken, is_end ? token.end : at);
    } else if (is_end) {
      --inner;
    } else if (token.kind == XmlToken::Start) {
      ++inner;
    }
    at = token.end;
  }
  if (ending_ != Ending::Final) return std::nullopt;
  return take(XmlPiece::Broken, text_.size());
}

XmlPiece XmlSplitter::take(XmlPiece::Kind kind, std::size_t end, std::string_view fault) {
  const std::string_view text = text_.substr(at_, end - at_);
  at_ = end;
  return {kind, text.substr(0, text.find_last_not_of(kXmlSpace) + 1), fault};
}

}  // namespace headrace
