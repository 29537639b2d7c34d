#include <fmt/format.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <nlohmann/json.hpp>

#include "formats/csv/csv.h"
#include "formats/json/json.h"
#include "formats/json/json_text.h"
#include "tests/support/decoding.h"

namespace headrace::test {
namespace {

using Json = nlohmann::ordered_json;
using Strings = std::vector<std::string>;

// Reads all of `source`, and writes it again.
std::string convert(const Reader& reader, std::string_view source, const Writer& writer,
                    const Columns& columns = {}) {
  Batch batch;
  reader.read_all(source, batch);
  Buffer out;
  writer.write_header(columns, out);
  for (const Record& record : batch.records) {
    const Placement placement =
        writer.has_columns() ? place(*record.root.shape(), columns) : Placement();
    EXPECT_EQ(writer.write(record.root, placement, out), "");
  }
  return std::string(out.view());
}

std::string to_csv(std::string_view json, const Columns& columns,
                   const CsvWriteOptions& options = {}) {
  return convert(*make_json_reader({}), json, *make_csv_writer(options), columns);
}

std::string awkward_text() {
  const Strings parts{"a",  "é",  "😀", ",",  ";",    "\t",   "\"",
                      "\n", "\r", " ",  "\\", "\x01", {'\0'}, "0"};
  const auto chosen = *rc::gen::scale(0.3, rc::gen::container<Strings>(rc::gen::elementOf(parts)));
  return fmt::to_string(fmt::join(chosen, ""));
}

Json any_json(int depth) {
  const int kind = *rc::gen::resize(100, rc::gen::inRange(0, depth > 0 ? 6 : 4));
  if (kind == 0) return *rc::gen::arbitrary<bool>() ? Json(true) : Json();
  if (kind == 1) return *rc::gen::arbitrary<std::int64_t>();
  if (kind == 2) return *rc::gen::arbitrary<double>();
  if (kind == 3) return awkward_text();
  Json container = kind == 4 ? Json::array() : Json::object();
  for (int left = *rc::gen::inRange(0, 5); left > 0; --left) {
    const Json item = any_json(depth - 1);
    (kind == 4 ? container.emplace_back() : container[awkward_text()]) = item;
  }
  return container;
}

TEST(CsvWriterTest, QuotesOnlyWhatNeedsIt) {
  EXPECT_EQ(to_csv(R"({"a,":"x\"y","b":"1\n2","c":" =1;"})", {"a,", "b", "c"}),
            "\"a,\",b,c\n\"x\"\"y\",\"1\n2\", =1;\n");
  EXPECT_EQ(to_csv(R"({"a":""})", {"a"}), "a\n\"\"\n");
}

TEST(CsvWriterTest, PlacesValuesByName) {
  EXPECT_EQ(to_csv(R"({"c":[1,"x"],"a":1.50} {"b":true,"a":null})", {"a", "b", "c"}),
            "a,b,c\n1.50,,\"[1,\"\"x\"\"]\"\n,true,\n");
}

TEST(CsvWriterTest, TheSpreadsheetDialectKeepsFormulasAsText) {
  EXPECT_EQ(to_csv(R"({"a":"=1+1","b":"-5","c":"@x"})", {"a", "b", "c"}, {.spreadsheet = true}),
            "\xEF\xBB\xBF"
            "a,b,c\r\n\"'=1+1\",-5,\"'@x\"\r\n");
}

TEST(WriterTest, AnInfiniteNumberIsRefusedAndLeavesNothing) {
  Memory memory;
  const Value root = Value::map({{"a", Value::text("x")}, {"b", Value::real(INFINITY)}}, memory);
  for (const auto& writer : {make_csv_writer({}), make_json_writer()}) {
    Buffer out("before");
    EXPECT_EQ(writer->write(root, {.in_order = true}, out), kNotFinite);
    EXPECT_EQ(out.view(), "before");
  }
}

TEST(WriterTest, CsvComesBackAsItWasWritten) {
  EXPECT_TRUE(rc::check([] {
    Columns columns{"a", "b", "c"};
    columns.resize(*rc::gen::element(1, 2, 3));
    Strings rows(*rc::gen::inRange(0, 8));
    for (std::string& row : rows) {
      Json record;
      for (const std::string& column : columns) record[column] = awkward_text();
      row = record.dump();
    }
    // The second pass writes values that point into CSV input, which takes the fast path.
    const char first = *rc::gen::element(',', ';', '\t');
    const char second = *rc::gen::element(',', ';', '\t');
    const auto reader = [](char delimiter) {
      return make_csv_reader({.delimiter = delimiter, .skip_lines = 0, .keep_empty_rows = true});
    };
    const std::string once = to_csv(fmt::to_string(fmt::join(rows, "\n")), columns, {first});
    const std::string twice = convert(*reader(first), once, *make_csv_writer({second}), columns);
    RC_ASSERT(read_pieces(*reader(second), twice) == rows);
  }));
}

TEST(WriterTest, JsonComesBackAsAnotherLibraryWroteIt) {
  EXPECT_TRUE(rc::check([] {
    std::string source;
    std::string expected;
    for (int left = *rc::gen::inRange(0, 6); left > 0; --left) {
      const Json json = any_json(3);
      source += json.dump(*rc::gen::element(-1, 0, 2), ' ', *rc::gen::arbitrary<bool>()) + '\n';
      expected += json.dump() + '\n';
    }
    RC_ASSERT(convert(*make_json_reader({.split_arrays = false}), source, *make_json_writer()) ==
              expected);
  }));
}

}  // namespace
}  // namespace headrace::test
