#include <array>
#include <optional>

#include "formats/csv/csv.h"
#include "formats/json/json.h"
#include "formats/lines/line_formats.h"
#include "formats/xml/xml.h"
#include "fuzz/fuzz.h"

namespace headrace::fuzz {
namespace {

const Joining& joining(Choices& choices) {
  static const std::array kJoinings{Joining{}, Joining{Regex("^\\d"), true},
                                    Joining{Regex("^\\s"), false}};
  return kJoinings.at(choices.below(kJoinings.size()));
}

}  // namespace

void csv(std::string_view input) {
  static const std::array kDialects{CsvDialect{}, CsvDialect{.comment = "#", .null = ""},
                                    CsvDialect{'\'', '\\', "//", "\\N"}, CsvDialect{{}, '\\'}};
  Choices choices(input);
  CsvReadOptions options{.max_record_bytes = choices.max_record_bytes()};
  options.dialect = kDialects.at(choices.below(kDialects.size()));
  options.dialect.trim_spaces = choices.flag();
  options.allow_short_rows = choices.flag();
  options.keep_empty_rows = choices.flag();
  if (choices.flag()) options.columns = {"a", "b"};
  if (choices.flag()) options.skip_lines = 1;
  check_reader(*make_csv_reader(options), input);
}

void json(std::string_view input) {
  Choices choices(input);
  JsonReadOptions options{.max_record_bytes = choices.max_record_bytes()};
  options.split_arrays = choices.flag();
  check_reader(*make_json_reader(options), input);
}

void xml(std::string_view input) {
  constexpr std::array kElements{"/*/*", "r", "g/r", "/*"};
  Choices choices(input);
  XmlReadOptions options{.max_record_bytes = choices.max_record_bytes()};
  options.auto_lists = choices.flag();
  options.element = kElements.at(choices.below(kElements.size()));
  options.keep_prefixes = choices.flag();
  if (choices.flag()) options.lists = {"a"};
  if (choices.flag()) options.maps = {"*"};
  check_reader(*make_xml_reader(options), input);
}

void apache_log(std::string_view input) {
  Choices choices(input);
  check_reader(*make_apache_log_reader(choices.max_record_bytes()), input);
}

void w3c_log(std::string_view input) {
  Choices choices(input);
  const std::size_t limit = choices.max_record_bytes();
  check_reader(*make_w3c_log_reader(choices.flag() ? Columns{"a", "b"} : Columns(), limit), input);
}

void fixed_width(std::string_view input) {
  Choices choices(input);
  const std::size_t limit = choices.max_record_bytes();
  FixedWidthOptions options{.columns = {{"a", 2}, {"b", 5}, {"c", 1}}};
  options.allow_short_lines = choices.flag();
  if (choices.flag()) options.line_ends = choices.flag();
  check_reader(*make_fixed_width_reader(options, limit), input);
}

void text(std::string_view input) {
  Choices choices(input);
  const std::size_t limit = choices.max_record_bytes();
  check_reader(*make_text_reader(joining(choices), limit), input);
}

void regex(std::string_view input) {
  Choices choices(input);
  const std::size_t limit = choices.max_record_bytes();
  const char* pattern = R"((?<time>\d+) (?<level>[A-Z]+)?\s*(?<rest>.*))";
  check_reader(*make_regex_reader(pattern, joining(choices), limit), input);
}

}  // namespace headrace::fuzz
