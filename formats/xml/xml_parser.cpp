#include "formats/xml/xml_parser.h"

#include <absl/container/flat_hash_map.h>
#include <expat.h>
#include <fmt/format.h>

#include <algorithm>
#include <new>
#include <utility>

#include "formats/byte_scan.h"
#include "formats/xml/xml_path.h"
#include "formats/xml/xml_tokens.h"
#include "record/text.h"

namespace headrace {
namespace {

constexpr std::string_view kSyntax = "XML_SYNTAX";
constexpr std::string_view kTextField = "#text";

bool is_among(std::string_view name, std::span<const std::string> wanted) {
  return std::ranges::any_of(wanted, [&](const std::string& one) { return is_named(name, one); });
}

std::string too_deep() { return fmt::format("it nests more than {} levels deep", kMaxDepth); }

}  // namespace

XmlParser::XmlParser(const XmlReadOptions& options, Memory& memory)
    : options_(options), memory_(memory), expat_(XML_ParserCreate("UTF-8"), XML_ParserFree) {
  if (!expat_) throw std::bad_alloc();
}

// The elements go in as the children of one endless root, since a restart costs more than a record.
void XmlParser::restart() {
  constexpr std::string_view kRoot = "<_>";
  XML_Parser expat = expat_.get();
  XML_ParserReset(expat, "UTF-8");
  XML_Parse(expat, kRoot.data(), kRoot.size(), XML_FALSE);
  bytes_fed_ = kRoot.size();
  XML_SetUserData(expat, this);
  XML_SetElementHandler(
      expat,
      [](void* self, const char* /*name*/, const char** attributes) {
        static_cast<XmlParser*>(self)->start_element(attributes);
      },
      [](void* self, const char* name) { static_cast<XmlParser*>(self)->end_element(name); });
  XML_SetCharacterDataHandler(expat, [](void* self, const char* text, int length) {
    static_cast<XmlParser*>(self)->text_.append(text, length);
  });
}

XmlParser::Fault XmlParser::parse(std::string_view element, bool is_balanced, Value& result) {
  if (bytes_fed_ == 0) restart();
  frames_.clear();
  names_.clear();
  values_.clear();
  is_listed_.clear();
  text_.clear();
  result_ = {};
  const XML_Status status =
      XML_Parse(expat_.get(), element.data(), static_cast<int>(element.size()),
                is_balanced ? XML_FALSE : XML_TRUE);
  if (status == XML_STATUS_OK && result_.is_map() && frames_.empty()) {
    bytes_fed_ += element.size();
    result = result_;
    return result.depth() > kMaxDepth ? Fault{kSyntax, too_deep()} : Fault();
  }
  const std::size_t offset = XML_GetCurrentByteIndex(expat_.get()) - std::exchange(bytes_fed_, 0);
  return fault_.code.empty() ? explain(element, offset) : std::exchange(fault_, {});
}

XmlParser::Fault XmlParser::explain(std::string_view element, std::size_t offset) const {
  if (!is_valid_utf8(element)) return {kSyntax, fmt::format("the element {}", kInvalidBytes)};
  const XML_Error error = XML_GetErrorCode(expat_.get());
  if (error == XML_ERROR_NONE || error == XML_ERROR_NO_ELEMENTS) {
    return {kSyntax, "not valid XML: the element is not closed"};
  }
  const std::string_view cause =
      error == XML_ERROR_UNDEFINED_ENTITY
          ? "an entity other than &amp; &lt; &gt; &quot; and &apos; is not expanded"
      : error == XML_ERROR_INVALID_TOKEN ? "a character is out of place, such as a bare & or <"
                                         : XML_ErrorString(error);
  const std::string_view before = element.substr(0, offset);
  return {kSyntax, fmt::format("not valid XML at line {}, column {} of the element: {}",
                               1 + count_byte(before, '\n'),
                               1 + text::length(before.substr(before.rfind('\n') + 1)), cause)};
}

// Expat may still report the end of an empty element.
void XmlParser::fail(std::string_view code, std::string message) {
  if (!fault_.code.empty()) return;
  fault_ = {code, std::move(message)};
  XML_StopParser(expat_.get(), XML_FALSE);
}

void XmlParser::add_field(std::string_view mark, std::string_view name, Value value) {
  char* joined = memory_.arena.allocate<char>(mark.size() + name.size());
  std::ranges::copy(name, std::ranges::copy(mark, joined).out);
  names_.emplace_back(joined, mark.size() + name.size());
  values_.push_back(value);
  is_listed_.push_back(false);
}

void XmlParser::start_element(const char** attributes) {
  if (frames_.size() == kMaxDepth) return fail(kSyntax, too_deep());
  const std::size_t first = names_.size();
  bool is_nil = false;
  for (; *attributes != nullptr; attributes += 2) {
    const std::string_view name = attributes[0];
    const std::string_view value = attributes[1];
    if (name == "xmlns" || name.starts_with("xmlns:")) continue;
    is_nil = name.ends_with(":nil") && (value == "true" || value == "1");
    add_field("@", options_.keep_prefixes ? name : without_prefix(name),
              Value::text(memory_.arena.copy(value)));
  }
  frames_.push_back({first, names_.size(), text_.size(), is_nil && names_.size() == first + 1});
}

void XmlParser::end_element(std::string_view name) {
  if (!fault_.code.empty() || frames_.empty()) return;
  const Frame frame = frames_.back();
  frames_.pop_back();
  const std::string_view text = std::string_view(text_).substr(frame.text);
  const bool has_children = names_.size() > frame.children;
  const bool is_null = frame.is_nil && !has_children && text.empty() && !frames_.empty();
  const bool is_map =
      names_.size() > frame.fields || frames_.empty() || is_among(name, options_.maps);
  Value value;
  if (is_map && !is_null) {
    if (text.find_first_not_of(kXmlSpace) != std::string_view::npos) {
      add_field(kTextField, {}, Value::text(memory_.arena.copy(text)));
    }
    value = make_map(frame);
  } else if (!is_null) {
    value = Value::text(memory_.arena.copy(text));
  }
  text_.resize(frame.text);
  names_.resize(frame.fields);
  values_.resize(frame.fields);
  is_listed_.resize(frame.fields);
  if (frames_.empty()) {
    result_ = value;
    return;
  }
  add_field({}, options_.keep_prefixes ? name : without_prefix(name), value);
  if (is_among(name, options_.lists)) is_listed_.back() = frames_.back().has_listed_child = true;
}

Value XmlParser::make_map(const Frame& frame) {
  const Shape* shape =
      frame.has_listed_child ? nullptr : memory_.shapes.of(std::span(names_).subspan(frame.fields));
  if (shape == nullptr) return group_repeats(frame);
  Value map = Value::map(shape, memory_, Value::kSpareFields);
  std::ranges::copy(std::span(values_).subspan(frame.fields), map.own_items(memory_).begin());
  return map;
}

// A list stands where its first item stood.
Value XmlParser::group_repeats(const Frame& frame) {
  struct Group {
    std::size_t first;
    std::vector<Value> items;
  };
  absl::flat_hash_map<std::string_view, std::size_t> slots;
  std::vector<Group> groups;
  for (std::size_t field = frame.fields; field < names_.size(); ++field) {
    const auto [slot, is_new] = slots.emplace(names_[field], groups.size());
    if (is_new) groups.push_back({field});
    groups[slot->second].items.push_back(values_[field]);
  }

  std::vector<std::string_view> names;
  std::vector<Value> values;
  for (const auto& [first, items] : groups) {
    const std::string_view name = names.emplace_back(names_[first]);
    const bool repeats = items.size() > 1;
    if (repeats && first < frame.children) {
      fail("XML_REPEAT", "two attributes differ only in their prefix; set `keep_prefixes`");
    } else if (repeats && !is_listed_[first] && !options_.auto_lists) {
      fail("XML_REPEAT",
           fmt::format("<{}> occurs more than once in its parent; name it in `lists`, or set "
                       "`auto_lists`",
                       text::abbreviate(name, 60)));
    }
    values.push_back(repeats || is_listed_[first] ? Value::list(items, memory_) : items[0]);
  }
  return Value::map(names, values, memory_);
}

}  // namespace headrace
