#include <fmt/format.h>
#include <rapidcheck.h>

#include "formats/csv/csv.h"
#include "formats/json/json_text.h"
#include "tests/support/decoding.h"
#include "tests/support/pipeline_test.h"

namespace headrace::test {
namespace {

// The rows below the header "a,b", each as a JSON list.
std::string read_in_dialect(const std::string& rows, const CsvDialect& dialect) {
  const auto reader = make_csv_reader({.dialect = dialect});
  Strings pieces = read_pieces(*reader, "a,b\n" + rows);
  for (std::string& piece : pieces) {
    if (piece.starts_with('!')) continue;
    const auto record = nlohmann::json::parse(piece);
    piece = nlohmann::json::array({record["a"], record["b"]}).dump();
  }
  return fmt::to_string(fmt::join(pieces, " "));
}

// Or else why it cannot be written.
std::string write(std::string_view json, const CsvDialect& dialect) {
  Memory memory;
  Buffer out;
  const std::string_view fault = make_csv_writer({.dialect = dialect})
                                     ->write(parse_json(json, memory), {.in_order = true}, out);
  return fmt::format("{}{}", out.view(), fault);
}

TEST(CsvDialectTest, AnotherQuote) {
  EXPECT_EQ(read_in_dialect("'x,''y''','\n'\n\"1,2\"\n'',''\n", {.quote = '\''}),
            R"(["x,'y'","\n"] ["\"1","2\""])");
  EXPECT_EQ(read_in_dialect("'open,1\n2,3\n", {.quote = '\''}), R"(!CSV_QUOTE ["2","3"])");
}

TEST(CsvDialectTest, NoQuote) {
  EXPECT_EQ(read_in_dialect("\"5,x\n\"\",\"\"\n", {.quote = {}}), R"(["\"5","x"] ["\"\"","\"\""])");
}

TEST(CsvDialectTest, AnEscapeWorksWithinQuotesAndWithout) {
  EXPECT_EQ(read_in_dialect(R"("x\"y""\\",1\,2)", {.escape = '\\'}), R"(["x\"y\"\\","1,2"])");
  EXPECT_EQ(read_in_dialect("x\\\ny,\\t\\n\n", {.escape = '\\'}), R"(["x\ny","\t\n"])");
  EXPECT_EQ(read_in_dialect(R"(C:\data,x\)", {.escape = '\\'}), R"(["C:\\data","x\\"])");
  EXPECT_EQ(read_in_dialect("^n^^,^,\n", {.escape = '^'}), R"(["^n^",","])");
}

TEST(CsvDialectTest, ACommentIsAWholeLineAndMayHoldAnything) {
  EXPECT_EQ(read_in_dialect("# x,\"open\n1,#2\n\"#3\n#4\",5\n#", {.comment = "#"}),
            R"(["1","#2"] ["#3\n#4","5"])");
  const auto reader = make_csv_reader({.dialect = {.comment = "//"}});
  EXPECT_EQ(read_pieces(*reader, "// a,b,c\n// d,e,f\nx;y\n1;2\n"),
            Strings{R"({"x":"1","y":"2"})"});
}

TEST(CsvDialectTest, OnlyAnUnquotedMarkerIsNull) {
  EXPECT_EQ(read_in_dialect("NULL,\"NULL\"\n,NULLS\n", {.null = "NULL"}),
            R"([null,"NULL"] ["","NULLS"])");
  EXPECT_EQ(read_in_dialect(",\"\"\n,1\n", {.null = ""}), R"([null,"1"])");
  EXPECT_EQ(read_in_dialect(R"(\N,\\N)", {.escape = '\\', .null = "\\N"}), R"([null,"\\N"])");
  EXPECT_EQ(read_in_dialect("1 , NA\n", {.null = "NA", .trim_spaces = true}), R"(["1",null])");
}

TEST(CsvDialectTest, WritesWhatDatabasesLoad) {
  const char* record = R"({"a":null,"b":"\\N","c":"","d":"x,\"\n"})";
  EXPECT_EQ(write(record, {.null = ""}), ",\\N,\"\",\"x,\"\"\n\"\n");
  EXPECT_EQ(write(record, {.quote = {}, .escape = '\\', .null = "\\N"}), "\\N,\\\\N,,x\\,\"\\n\n");
  EXPECT_EQ(write(record, {.escape = '\\'}), ",\"\\\\N\",,\"x,\\\"\n\"\n");
}

TEST(CsvDialectTest, RefusesToWriteWhatWouldNotReadBack) {
  for (const char* record : {R"({"a":"1,2"})", R"({"a,b":"1"})", R"({"a":"NA"})", R"({"a":""})"}) {
    EXPECT_THAT(write(record, {.quote = {}, .null = "NA"}),
                ::testing::StartsWith("a name or value"))
        << record;
  }
}

TEST(CsvDialectTest, WhatIsWrittenComesBackUnderEveryDialect) {
  using Mark = std::optional<char>;
  using Null = std::optional<std::string>;
  const Strings parts{"a", "n", "N", "é", ",", "\t", "\"", "'", "\n", "\r", " ", "\\", "^", "NULL"};
  EXPECT_TRUE(rc::check([&] {
    const char delimiter = *rc::gen::element(',', '\t');
    const CsvDialect dialect{.quote = *rc::gen::element<Mark>('"', '\'', Mark()),
                             .escape = *rc::gen::element<Mark>('\\', '^', Mark()),
                             .null = *rc::gen::element<Null>("", "\\N", "NULL", Null())};
    const auto any_text = [&] {
      const int count = *rc::gen::element(0, 1, 2, 6);
      return fmt::to_string(
          fmt::join(*rc::gen::container<Strings>(count, rc::gen::elementOf(parts)), ""));
    };
    const auto writer = make_csv_writer({.delimiter = delimiter, .dialect = dialect});
    const Columns columns{"a", "b", "c"};
    Buffer out;
    writer->write_header(columns, out);
    Strings rows;
    Memory memory;
    for (int left = 20; left > 0; --left) {
      nlohmann::json record;
      for (const std::string& column : columns) {
        record[column] = any_text();
        if (dialect.null && *rc::gen::element(true, false, false)) record[column] = nullptr;
      }
      const Value root = parse_json(record.dump(), memory);
      if (writer->write(root, {.in_order = true}, out).empty()) {
        rows.push_back(to_json(root));
      } else {
        RC_ASSERT(!dialect.quote);
      }
    }
    const auto reader = make_csv_reader(
        {.delimiter = delimiter, .skip_lines = 0, .keep_empty_rows = true, .dialect = dialect});
    RC_ASSERT(read_pieces(*reader, out.view(), *rc::gen::element(1, 30, 1000)) == rows);
  }));
}

class CsvSettingsTest : public PipelineTest {};

TEST_F(CsvSettingsTest, ConvertsOneDialectToAnother) {
  put("a.csv", "# dump\nid;name\n1;'O\\'Neil; Pat'\n2;\\N\n");
  run({.source = R"(format: {type: csv, quote: "'", escape: '\', comment: '#', null: '\N'})",
       .sink = "path: out\nformat: {type: csv, quote: none, null: 'NULL'}"});
  EXPECT_EQ(read_text(fs::directory_iterator(folder / "out")->path()),
            "id,name\n1,O'Neil; Pat\n2,NULL\n");
}

TEST_F(CsvSettingsTest, RefusesMarksThatClash) {
  for (const std::string setting : {"quote: ab", "delimiter: '\"'", "delimiter: ;, escape: ;",
                                    "null: '\"x'", "comment: '\"'"}) {
    EXPECT_EQ(problems_in(Chain{.source = "format: {type: csv, " + setting + "}"}.yaml()).size(), 1)
        << setting;
  }
}

}  // namespace
}  // namespace headrace::test
