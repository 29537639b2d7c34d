#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/xml/xml.h"
#include "record/value.h"

struct XML_ParserStruct;

namespace headrace {

// Makes a map of one element after another. Expat is never shown a document type, so it knows no
// entity beyond the five that are built in: none is fetched, and none can multiply.
class XmlParser {
 public:
  struct Fault {
    std::string_view code;  // Empty if there is none.
    std::string message;
  };

  XmlParser(const XmlReadOptions& options, Memory& memory);

  // With `is_balanced`, the tags of `element` are known to pair up.
  Fault parse(std::string_view element, bool is_balanced, Value& result);

 private:
  // Where an open element's part of each stack begins.
  struct Frame {
    std::size_t fields;
    std::size_t children;  // Its attributes come first.
    std::size_t text;
    bool is_nil;
    bool has_listed_child = false;
  };

  void restart();
  void start_element(const char** attributes);
  void end_element(std::string_view name);
  void add_field(std::string_view mark, std::string_view name, Value value);
  Value make_map(const Frame& frame);
  Value group_repeats(const Frame& frame);
  void fail(std::string_view code, std::string message);
  Fault explain(std::string_view element, std::size_t offset) const;

  const XmlReadOptions& options_;
  Memory& memory_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_ParserStruct*)> expat_;
  std::size_t bytes_fed_ = 0;  // 0 when it must be restarted.
  std::vector<Frame> frames_;
  std::vector<std::string_view> names_;
  std::vector<Value> values_;
  std::vector<bool> is_listed_;
  std::string text_;
  Value result_;
  Fault fault_;
};

}  // namespace headrace
