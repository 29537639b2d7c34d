// Where the cuts fall changes nothing, whether the input is valid or not.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "formats/csv/csv.h"
#include "formats/json/json.h"
#include "formats/xml/xml.h"
#include "tests/support/decoding.h"

namespace headrace::test {
namespace {

using Strings = std::vector<std::string>;

// Whole records, with a fragment in place of some of their bytes.
std::string make_source(const Strings& records, const Strings& fragments, std::mt19937& random) {
  std::string source;
  for (auto left = random() % 12; left > 0; --left) source += records[random() % records.size()];
  for (auto left = random() % 5; left > 0; --left) {
    const std::size_t at = random() % (source.size() + 1);
    const std::size_t length = random() % 3;
    source.replace(at, length, fragments[random() % fragments.size()]);
  }
  return source;
}

void expect_any_cuts(const Reader& reader, const std::string& head, const Strings& records,
                     const Strings& fragments) {
  std::mt19937 random(1);
  for (int round = 0; round < 1500; ++round) {
    const std::string source = head + make_source(records, fragments, random);
    const Strings whole = read_placed_pieces(reader, source, 1 << 20);
    for (const std::size_t chunk : {1UL, 2 + random() % 20, 20 + random() % 60}) {
      ASSERT_EQ(read_placed_pieces(reader, source, chunk), whole)
          << fmt::format("in chunks of {}: {:?}", chunk, source);
    }
  }
}

class ChunkingTest : public ::testing::TestWithParam<std::size_t> {};

TEST_P(ChunkingTest, Csv) {
  expect_any_cuts(
      *make_csv_reader({.delimiter = ',', .skip_lines = 0, .max_record_bytes = GetParam()}),
      "a,b\n",
      {"1,2\n", "é,€\r\n", "\"x\ny\",\"\"\"\"\n", "\"a,b\",\"\r\n\"\r\n", ",\n", "3,4\r", "a,b\n",
       "\xEF\xBB\xBF\"b\",a\n", "5,6,\"\"\n"},
      {"", "\"", "\"\"", ",", "\n", "\r", "\xFF", " ", std::string(70, 'x')});
}

TEST_P(ChunkingTest, CsvInOtherDialects) {
  for (const CsvDialect& dialect :
       {CsvDialect{'\'', '\\', "#"}, CsvDialect{{}, '\\', "//"},
        CsvDialect{.comment = "#", .null = ""}, CsvDialect{{}}, CsvDialect{.trim_spaces = true}}) {
    expect_any_cuts(
        *make_csv_reader({.delimiter = ',',
                          .skip_lines = 0,
                          .max_record_bytes = GetParam(),
                          .dialect = dialect}),
        "a,b\n",
        {"1,2\n", "'x\ny','\\''\r\n", "x\\\ny,\\,\n", "# it's,\"\n", "// \\\n", "\"\n\",\n"},
        {"", "\"", "'", "\\", ",", "\n", "\r", "#", "/", " ", std::string(70, 'x')});
  }
}

TEST_P(ChunkingTest, Xml) {
  for (const char* element : {"/*/*", "r", "/x/g/r"}) {
    expect_any_cuts(*make_xml_reader({.element = element, .max_record_bytes = GetParam()}),
                    "<x><g><r/></g>",
                    {"<r a='>'><b>é</b></r>\n", "<r/>", "<g><r>1</r><r><r/></r></g>",
                     "<!-- <r> -->", "<?p ?>", "<r><![CDATA[</r><r>]]></r>", "</x><x>"},
                    {"", "<", ">", "/", "'", "<r>", "</r>", "</g>", "<!--", "]]>", "&", "\xFF",
                     std::string(70, 'x')});
  }
}

const Strings kJsonFragments{"",  "\"", "\\", "{",  "}",    "[", "]",
                             ",", ":",  "\n", "  ", "\xFF", "7", std::string(70, 'x')};

TEST_P(ChunkingTest, JsonLines) {
  expect_any_cuts(
      *make_json_reader({.max_record_bytes = GetParam()}), "{}\n",
      {"{\"a\":1}\n", "{\"b\":[{\"c\":\"}\\\"\"},2]}\r\n", "{}\n", "12\n", "[3] x\n", "[1,2]\n"},
      kJsonFragments);
}

TEST_P(ChunkingTest, JsonArrays) {
  expect_any_cuts(*make_json_reader({.max_record_bytes = GetParam()}), "[  ",
                  {"{\"a\":1},", "\n  {\n    \"b\": [\n      1\n    ]\n  },", "\"é]\",", "123,",
                   "\n{\"c\":{}},", "[4]]\n["},
                  kJsonFragments);
}

TEST_P(ChunkingTest, PrettyPrintedJson) {
  expect_any_cuts(*make_json_reader({.split_arrays = false, .max_record_bytes = GetParam()}),
                  "{}\n",
                  {"{\n  \"a\": {\n    \"b\": 1\n  }\n}\n", "  {\"a\":1}\n", "[\n  1\n]\n", "{} "},
                  kJsonFragments);
}

INSTANTIATE_TEST_SUITE_P(MaxRecordBytes, ChunkingTest, ::testing::Values(64, 100'000),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace headrace::test
