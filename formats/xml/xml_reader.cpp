#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/format.h>

#include <algorithm>

#include "formats/xml/xml.h"
#include "formats/xml/xml_parser.h"
#include "formats/xml/xml_place.h"
#include "formats/xml/xml_search.h"
#include "formats/xml/xml_skip.h"
#include "formats/xml/xml_splitter.h"

namespace headrace {
namespace {

using namespace std::string_view_literals;

constexpr DecoderState kWithinRoot = 1;

struct XmlFormat {
  XmlReadOptions options;
  XmlPath path;
};

DecoderState state_at(const XmlPlace& place) { return place.open.empty() ? 0 : kWithinRoot; }

// Splits up to the first chosen element. Throws `FormatError` at the end of a document that has
// only others, which would otherwise pass for an empty one.
void seek_first(XmlSplitter& splitter, const XmlPath& path, Ending ending, XmlPlace& place) {
  XmlSearch search(path, *place.likeliest);
  if (splitter.find_first(search)) {
    place.likeliest.reset();
  } else if (ending == Ending::Final && place.open.empty()) {
    search.conclude();
  }
}

// It reads from one place in a document. A cut that falls in another brings the next decoder.
class XmlDecoder final : public Decoder {
 public:
  XmlDecoder(std::shared_ptr<const XmlFormat> format, XmlPlace place)
      : format_(std::move(format)), place_(std::move(place)) {
    context = place_.save();
  }

  Cut cut(std::string_view text, DecoderState /*state*/, Ending ending) const override {
    XmlPlace place = place_;
    Cut cut{.kind = Cut::Skipped};
    if (place.skipping) cut.length = skip_xml(text, ending, place);
    if (cut.length == 0 && !place.skipping) {
      XmlSplitter splitter(text, ending, format_->path, place.open);
      if (place.likeliest) seek_first(splitter, format_->path, ending, place);
      // The end of a document that may be refused waits until it is known to be the last.
      if (ending == Ending::More && place.open.empty() && !place.likeliest.value_or("").empty())
        return {.state = state_at(place_)};
      while (splitter.next()) {
      }
      cut = {splitter.length()};
      if (cut.length == 0 && ending == Ending::Full) {
        place.likeliest.reset();
        cut = {.length = start_skipping_xml(text, place), .kind = Cut::Oversized};
      }
    }
    cut.state = state_at(place);
    if (place != place_) cut.next = std::make_shared<XmlDecoder>(format_, std::move(place));
    return cut;
  }

  DecoderState decode(std::string_view text, DecoderState /*state*/, Batch& batch) const override {
    XmlPlace place = place_;
    XmlSplitter splitter(text, Ending::Final, format_->path, place.open);
    XmlParser parser(format_->options, batch.memory);
    const Attribute* named = nullptr;
    while (const std::optional<XmlPiece> piece = splitter.next()) {
      if (piece->kind == XmlPiece::Stray) {
        batch.add_unreadable(piece->text, "XML_SYNTAX",
                             fmt::format("not valid XML: {}", piece->fault));
        continue;
      }
      Value root;
      XmlParser::Fault fault = parser.parse(piece->text, piece->kind == XmlPiece::Element, root);
      if (!fault.code.empty()) {
        batch.add_unreadable(piece->text, fault.code, std::move(fault.message));
        continue;
      }
      std::string_view name = xml_name_at(piece->text, 1);
      if (!format_->options.keep_prefixes) name = without_prefix(name);
      if (named == nullptr || named->value != name) {
        named = with_attribute(batch.attributes, "element", name, batch.memory.arena);
      }
      batch.add_record(root, piece->text);
      batch.records.back().attributes = named;
    }
    return state_at(place);
  }

  void decode_again(const Batch& batch, std::uint32_t source, Batch& into) const override {
    into.input.append(standalone(batch.piece(source)));
    XmlDecoder(format_, {}).decode_input(into, 0);
  }

  // What is no element stays outside any, where it is an error again.
  std::string standalone(std::string_view piece) const override {
    const bool is_element = piece.starts_with('<') && !xml_name_at(piece, 1).empty();
    return is_element ? format_->path.wrap(piece)
                      : fmt::format("<?xml version=\"1.0\"?>{}\n", piece);
  }

  std::string_view unfinished(DecoderState state) const override {
    return state == kWithinRoot ? "the input ends inside an element; it may be cut short" : "";
  }

 private:
  std::shared_ptr<const XmlFormat> format_;
  XmlPlace place_;
};

// The `encoding` of the XML declaration, or nothing.
std::string declared_encoding(std::string_view head) {
  head.remove_prefix(std::min(head.find_first_not_of(kXmlSpace), head.size()));
  if (!head.starts_with("<?xml")) return {};
  const std::string_view declaration = head.substr(0, head.find('>'));
  const std::size_t key = declaration.find("encoding");
  const std::size_t quote = declaration.find_first_of("\"'", key);
  if (quote == std::string_view::npos) return {};
  const std::string_view value = declaration.substr(quote + 1, 40);
  const auto is_part = [](char c) {
    return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.';
  };
  const auto* const end = std::ranges::find_if_not(value, is_part);
  return end == value.end() ? "" : std::string(value.begin(), end);
}

class XmlReader final : public Reader {
 public:
  explicit XmlReader(const XmlReadOptions& options)
      : Reader(options.max_record_bytes),
        format_(std::make_shared<XmlFormat>(XmlFormat{options, XmlPath(options.element)})) {}

  std::shared_ptr<const Decoder> open(std::string_view head, Ending ending) const override {
    // The declaration must be whole, since it names the encoding.
    if (ending == Ending::More && !head.contains('>')) return nullptr;
    const std::size_t mark = check_encoding(head);
    const std::size_t first = head.find_first_not_of(kXmlSpace, mark);
    if (first != std::string_view::npos && head[first] != '<') {
      throw FormatError("the input is not XML: it does not start with '<'");
    }
    XmlPlace place;
    if (!finds_a_record(head.substr(mark), ending)) place.likeliest.emplace();
    auto decoder = std::make_shared<XmlDecoder>(format_, std::move(place));
    decoder->header_bytes = mark;
    return decoder;
  }

  std::shared_ptr<const Decoder> resume(const std::string& context) const override {
    std::optional<XmlPlace> place = XmlPlace::load(context);
    if (!place) return Reader::resume(context);
    return std::make_shared<XmlDecoder>(format_, std::move(*place));
  }

  std::shared_ptr<const Reader> keeping_lists_whole() const override {
    if (!format_->options.element.empty()) return nullptr;
    XmlReadOptions options = format_->options;
    options.element = "/*";
    auto whole = std::make_shared<XmlReader>(options);
    whole->charset = charset;
    return whole;
  }

  std::string charset_of(std::string_view head) const override {
    if (!charset.empty()) return charset;
    if (head.starts_with("<\0"sv)) return "UTF-16LE";
    if (head.starts_with("\0<"sv)) return "UTF-16BE";
    // Whatever a declaration says that can be read as ASCII, the text is not UTF-16. Programs that
    // write XML to a string first often claim so.
    const std::string declared = declared_encoding(head);
    return absl::StartsWithIgnoreCase(declared, "UTF") ? "" : declared;
  }

 private:
  // A message is decoded uncut, so this is where it is refused.
  bool finds_a_record(std::string_view head, Ending ending) const {
    XmlPlace place{.likeliest = ""};
    XmlSplitter splitter(head, ending, format_->path, place.open);
    seek_first(splitter, format_->path, ending, place);
    return !place.likeliest;
  }

  std::shared_ptr<const XmlFormat> format_;
};

}  // namespace

std::shared_ptr<Reader> make_xml_reader(const XmlReadOptions& options) {
  return std::make_shared<XmlReader>(options);
}

}  // namespace headrace
