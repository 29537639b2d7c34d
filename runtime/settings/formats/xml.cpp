#include "formats/xml/xml.h"

#include <algorithm>

#include "formats/xml/xml_path.h"
#include "runtime/settings/formats/formats.h"

namespace headrace::formats {
namespace {

Setting::When when_xml() { return {"type", "xml"}; }

std::vector<std::string> element_names(Settings& format, const std::string& key, std::string help) {
  std::vector<std::string> names =
      format.texts({.key = key, .help = std::move(help), .fallback = "", .when = when_xml()});
  if (!std::ranges::all_of(names, is_element_pattern)) {
    format.problem(key, "each entry is the name of an element, or `*` for all");
  }
  return names;
}

}  // namespace

Reading xml_reading(Settings& format) {
  XmlReadOptions xml;
  std::string element = format.text(
      {.key = "element",
       .help =
           "The elements that are records: a name, or a path such as /export/orders/order. "
           "If not given: the children of the root; or the root, for `parse` with `records: one`.",
       .fallback = "",
       .when = when_xml()});
  if (!element.empty()) xml.element = std::move(element);
  if (!XmlPath(xml.element).is_valid()) {
    format.problem("element", "this is names of elements, or `*`, with a '/' between each two",
                   "`order` is at any depth, and `/export/*/order` starts at the root.");
  }
  xml.lists = element_names(format, "lists",
                            "Elements that may repeat. Each is a list, also where there is one.");
  xml.auto_lists = format.flag(
      {.key = "auto_lists",
       .help = "Makes a list of any other element where it repeats, rather than an error.",
       .fallback = "false",
       .when = when_xml()});
  xml.maps = element_names(format, "maps",
                           "Elements that are a map, also where they have no attribute or child.");
  xml.keep_prefixes = format.flag({.key = "keep_prefixes",
                                   .help = "Keeps namespace prefixes in the names of fields.",
                                   .fallback = "false",
                                   .when = when_xml(),
                                   .advanced = true});
  return {[xml](std::size_t max_record_bytes) mutable {
    xml.max_record_bytes = max_record_bytes;
    return make_xml_reader(xml);
  }};
}

}  // namespace headrace::formats
