#pragma once

#include <memory>
#include <string>
#include <vector>

#include "formats/reader.h"

namespace headrace {

struct XmlReadOptions {
  // The elements that are records: `order` at any depth, `orders/order`, or `/export/*/order`.
  // If it is empty: the children of the root, or the root where one value is wanted.
  std::string element;
  // Names of elements that are always a list, or always a map. `*` is every name.
  std::vector<std::string> lists;
  std::vector<std::string> maps;
  bool auto_lists = false;  // Any other element that repeats is a list too, and not an error.
  bool keep_prefixes = false;
  std::size_t max_record_bytes = Reader::kDefaultMaxRecordBytes;
};

std::shared_ptr<Reader> make_xml_reader(const XmlReadOptions& options);

}  // namespace headrace
