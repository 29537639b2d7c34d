#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "formats/csv/csv.h"
#include "tests/support/decoding.h"

namespace headrace::test {
namespace {

using ::testing::HasSubstr;

// The pieces with spaces between them, and ' in place of the JSON's own quotes.
std::string read_csv(std::string_view source, const CsvReadOptions& options = {}) {
  try {
    std::string all =
        fmt::to_string(fmt::join(read_pieces(*make_csv_reader(options), source), " "));
    for (std::size_t at = 0; at < all.size(); at += all[at] == '\\' ? 2 : 1) {
      if (all[at] == '"') all[at] = '\'';
    }
    return all;
  } catch (const FormatError& error) {
    return fmt::format("refused: {}", error.what());
  }
}

TEST(CsvReaderTest, ReadsQuotedFieldsAndKeepsText) {
  EXPECT_EQ(read_csv("a,b\n\"x,\"\"y\"\"\r\nz\",00420\n 1 ,\"\"\n"),
            R"({'a':'x,\"y\"\r\nz','b':'00420'} {'a':' 1 ','b':''})");
}

TEST(CsvReaderTest, AcceptsEveryLineEnd) {
  for (const char* source : {"a,b\n1,2\n3,4\n", "a,b\r\n1,2\r\n3,4\r\n", "a,b\r1,2\r3,4\r",
                             "a,b\n1,2\r\n3,4", "\n\na,b\n\n1,2\r\n\r\n  \n3,4\n\n"}) {
    EXPECT_EQ(read_csv(source), "{'a':'1','b':'2'} {'a':'3','b':'4'}") << source;
  }
}

TEST(CsvReaderTest, AnEmptySourceOrALoneHeaderHoldsNothing) {
  for (const char* source : {"", "\n", "a,b", "a,b\n", "\xEF\xBB\xBF"})
    EXPECT_EQ(read_csv(source), "");
}

TEST(CsvReaderTest, ARowOfAnotherWidthIsAnErrorOnItsOwn) {
  const char* source = "a,b\n1,2\n3\n4,5,6\n7,8\n";
  EXPECT_EQ(read_csv(source), "{'a':'1','b':'2'} !CSV_SHORT_ROW !CSV_LONG_ROW {'a':'7','b':'8'}");
  EXPECT_EQ(read_csv(source, {.allow_short_rows = true}),
            "{'a':'1','b':'2'} {'a':'3'} !CSV_LONG_ROW {'a':'7','b':'8'}");
}

TEST(CsvReaderTest, RepeatedAndEmptyNamesBecomeDistinct) {
  EXPECT_EQ(read_csv("a,,a,a#2,a\n1,2,3,4,5\n"),
            "{'a':'1','column_2':'2','a#3':'3','a#2':'4','a#4':'5'}");
}

TEST(CsvReaderTest, AByteOrderMarkIsNotPartOfTheHeader) {
  EXPECT_EQ(read_csv("\xEF\xBB\xBF\"a\",b\n1,2\n"), "{'a':'1','b':'2'}");
}

TEST(CsvReaderTest, ARowOfEmptyFieldsIsKeptOnlyOnRequest) {
  const char* source = "a,b\n,\n\"\",\"\"\n1,\n";
  EXPECT_EQ(read_csv(source), "{'a':'1','b':''}");
  EXPECT_EQ(read_csv(source, {.keep_empty_rows = true}),
            "{'a':'','b':''} {'a':'','b':''} {'a':'1','b':''}");
}

TEST(CsvReaderTest, DetectsTheDelimiter) {
  EXPECT_EQ(read_csv("a;b\n1,5;2,5\n"), "{'a':'1,5','b':'2,5'}");
  EXPECT_EQ(read_csv("a\tb\n1;2\t3\n"), "{'a':'1;2','b':'3'}");
  EXPECT_EQ(read_csv("\"a,x\"|\"b\"\n1|2\n"), "{'a,x':'1','b':'2'}");
  EXPECT_EQ(read_csv("sep=:\r\na:b,c\r\n1:2,3\r\n"), "{'a':'1','b,c':'2,3'}");
}

TEST(CsvReaderTest, DoesNotGuessBetweenTwoDelimiters) {
  EXPECT_THAT(read_csv("a,b;c\n1,2;3\n"), HasSubstr("set `delimiter`"));
  EXPECT_EQ(read_csv("a,b;c\n1,2;3\n", {.delimiter = ';'}), "{'a,b':'1,2','c':'3'}");
}

TEST(CsvReaderTest, SkipsATitleAboveTheHeader) {
  const std::vector<std::pair<std::string, std::vector<std::string>>> tables{
      {"name,city,amt\nAl,Rome,1\nBo,Oslo,2\n",
       {"Trips in May\n", "Trips,,\n", "Trips,,\n,,\n", ",Trips,\n,,\n", "Report\nBy us\n\n",
        "Report,,\nCreated,today,\n,,\n", "Sales, January\n\n", "Sales, January\n",
        "Bank,UBS\nAccount,123\nPeriod,Jan\n\n", "Report\n\nCreated,today,\n\n"}},
      {"name,city,job\nAl,Rome,cook\nBo,Oslo,vet\n",
       {"Staff\n", "Report,,\nCreated,today,\n,,\n", "Sales, January\n\n", "Period:,Jan\n\n"}},
      {"country,2023,2024\nCH,1,2\nDE,3,4\n",
       {"Sales report,,\n,,\n", "Sales report\n", "Sales report,,\n"}},
      {"country,2024\nCH,1\nDE,3\n", {"Sales report,\n,\n"}},
      {"name,amt\nAl,1\nBo,2\n", {"Sales report, January\n\n", "Report\nAccount,123\n\n"}},
      {"name,city\nAl,Rome\nBo,Oslo\n", {"Sales report\n", "Report,\n,\n"}},
      {"name;city;amt\nAl;Rome;1,5\nBo;Oslo;2,5\n", {"Account:;123\nPeriod:;Jan\n\n"}},
      {"amt\n1\n2\n", {"Sales report\n\n"}},
      {"name,city,\nAl,Rome,1\nBo,Oslo,2\n", {"Report,,\n\n"}}};
  for (const auto& [table, titles] : tables) {
    for (const std::string& title : titles)
      EXPECT_EQ(read_csv(title + table), read_csv(table, {.skip_lines = 0})) << title << table;
  }
  EXPECT_EQ(read_csv("x,y\na,b\n1,2\n", {.skip_lines = 1}), "{'a':'1','b':'2'}");
}

TEST(CsvReaderTest, DoesNotTakeAHeaderForATitle) {
  for (const char* source :
       {"a\n1,2\n3,4\n5\n", "a,b\n1,2,3\n4,5,6\n", "Name,,\nAl,1,2\nBo,3,4\n",
        "name,city,\nAl,Rome,x\nBo,Oslo,y\n", "name,amt\n\nAl,1\nBo,2\n",
        "name,city\n,\nAl,Rome\nBo,Oslo\n", "name,city\nAl,Rome\n\nBo,Oslo\nCy,Bern\n",
        "name,amt\nAl,1\n\nBo,none\nCy,3\nDi,4\n", "name,amt\r\r\nAl,none\r\r\nBo,2\r\r\n",
        ",amt\n\n0,1\n1,2\n", "a;b\n1,5;2,5\n1,5;2,5;3\n", "name,city\nAl,Rome,\nBo,Oslo,\n"}) {
    EXPECT_EQ(read_csv(source), read_csv(source, {.skip_lines = 0})) << source;
  }
  EXPECT_EQ(read_csv("A title\na,b\n1,2\n", {.skip_lines = 0}), "!CSV_LONG_ROW !CSV_LONG_ROW");
}

TEST(CsvReaderTest, DoesNotGuessBetweenATitleAndAHeader) {
  for (const char* source :
       {"Full name,\nAl,Rome\nBo,Oslo\n", "Name,,\nAl,Rome,x\nBo,Oslo,y\n",
        "Full name\nDoe, Pat\nRoe, Sam\n", "Who,,Where,\na,b,c,d\n1,2,3,4\n",
        "Sales\nmonth,1,2\nCH,3,4\n", "Report\nname,city\n\nAl,Rome\nBo,Oslo\n"}) {
    EXPECT_THAT(read_csv(source), HasSubstr("or `skip_lines: 1`")) << source;
  }
  EXPECT_THAT(read_csv("Created,today\r\n\r\nname,amt\r\nAl,1\r\n"), HasSubstr("`skip_lines: 2`"));
}

TEST(CsvReaderTest, AHeaderThatComesAgainIsNoRecord) {
  const std::string mark = "\xEF\xBB\xBF";
  for (const std::string& again : {std::string("a,b"), mark + "a,b", mark + R"("a","b")"}) {
    Batch batch;
    make_csv_reader({})->read_all("a,b\n1,2\n" + again + "\r\na,c\n", batch);
    EXPECT_EQ(batch.records.size(), 2) << again;
    EXPECT_EQ(batch.empty_rows, 1) << again;
  }
  EXPECT_EQ(read_csv("a,bb\nbb,a\nA,BB\n" + mark + "bb,a\n"),
            "!CSV_HEADER !CSV_HEADER !CSV_HEADER");
  EXPECT_EQ(read_csv("a\na\n" + mark + "a\n"), "{'a':'a'}");
  EXPECT_EQ(read_csv("1,2\n" + mark + "3,4\n" + mark + "\"5\",6\n", {.columns = {"a", "b"}}),
            "{'a':'1','b':'2'} {'a':'3','b':'4'} {'a':'5','b':'6'}");
}

TEST(CsvReaderTest, EmptyFieldsPastTheLastColumnAreLeftOut) {
  EXPECT_EQ(read_csv("name,note\nAl,x\nDoe, John,\nBo,\n"),
            "{'name':'Al','note':'x'} !CSV_LONG_ROW {'name':'Bo','note':''}");
  EXPECT_EQ(read_csv("name,note\nDoe, John,\n"), "!CSV_LONG_ROW");
  EXPECT_EQ(read_csv("a,b\n1,2,\n\"x\"\"\",4,\"\",\n5,6,,7\n"),
            R"({'a':'1','b':'2'} {'a':'x\"','b':'4'} !CSV_LONG_ROW)");
}

TEST(CsvReaderTest, ARowOfAnotherWidthNamesTheSettingsThatDecide) {
  Batch batch;
  make_csv_reader({})->read_all("a,b\n1\n1,2,3\n", batch);
  EXPECT_THAT(batch.unreadable.at(0).message, HasSubstr("`allow_short_rows`"));
  EXPECT_THAT(batch.unreadable.at(1).message, HasSubstr("`delimiter` and `skip_lines`"));
}

TEST(CsvReaderTest, ColumnsNameAFileWithoutAHeader) {
  EXPECT_EQ(read_csv("1;2\n3;4\n", {.columns = {"a", "b"}}), "{'a':'1','b':'2'} {'a':'3','b':'4'}");
}

TEST(CsvReaderTest, SpacesAfterDelimitersAreNotedAndTrimmedOnRequest) {
  const Buffer source("a, b\n\" 1 \", 2 \n");
  EXPECT_THAT(make_csv_reader({})->open(source.view(), Ending::Final)->note,
              HasSubstr("`trim_spaces`"));
  EXPECT_EQ(read_csv(source.view()), "{'a':' 1 ',' b':' 2 '}");
  EXPECT_EQ(read_csv(source.view(), {.dialect = {.trim_spaces = true}}), "{'a':' 1 ','b':'2'}");
  EXPECT_EQ(read_csv("a, \"b\"\n\"1\" , \"x, y\"\n", {.dialect = {.trim_spaces = true}}),
            "{'a':'1','b':'x, y'}");
}

TEST(CsvReaderTest, AHeaderThatMayBeATitleIsNoted) {
  const auto note = [](std::string_view source) {
    return make_csv_reader({})->open(Buffer(source).view(), Ending::Final)->note;
  };
  for (const char* source : {"Who,,Where,\na,b,c,d\nw,x,y,z\n", "Report\n\nname\nPat\n",
                             "# Made in 2024\n# by us\nname\nPat\n"}) {
    EXPECT_THAT(note(source), HasSubstr("may be a title; `skip_lines`")) << source;
  }
  EXPECT_EQ(note(",a,b\n0,x,y\n1,x,y\n") + note("name\nPat\nSam\n"), "");
}

TEST(CsvReaderTest, AQuoteWithinAFieldIsText) {
  EXPECT_EQ(read_csv("a,b\n5\" disk,x\"y\"\n"), R"({'a':'5\" disk','b':'x\"y\"'})");
}

TEST(CsvReaderTest, BrokenQuotingCostsOneLine) {
  EXPECT_EQ(read_csv("a,b\n\"1\"x,2\n3,4\n"), "!CSV_QUOTE {'a':'3','b':'4'}");
  EXPECT_EQ(read_csv("a,b\n1,\"open\n3,4\n5,\"6\"\n"),
            "!CSV_QUOTE {'a':'3','b':'4'} {'a':'5','b':'6'}");
  EXPECT_EQ(read_csv("a,b\n1,\"open\n3,4\n"), "!CSV_QUOTE {'a':'3','b':'4'}");
  EXPECT_EQ(read_csv("a,b\n1,2\n3,\"open"), "{'a':'1','b':'2'} !CSV_QUOTE");
}

TEST(CsvReaderTest, InvalidUtf8CostsOneRow) {
  EXPECT_EQ(read_csv("a,b\nZ\xFCrich,1\nZürich,2\n"), "!CSV_ENCODING {'a':'Zürich','b':'2'}");
}

TEST(CsvReaderTest, AnOversizedRowIsAnErrorOnItsOwn) {
  EXPECT_EQ(read_csv("a,b\n1,2\n3," + std::string(500, 'x') + "\n4,5\n", {.max_record_bytes = 64}),
            "{'a':'1','b':'2'} !RECORD_TOO_LONG {'a':'4','b':'5'}");
  EXPECT_THAT(read_csv(std::string(500, 'x'), {.max_record_bytes = 64}),
              HasSubstr("max_record_bytes"));
}

TEST(CsvReaderTest, AWholeLargeSourceIsCutOnlyBetweenRows) {
  const std::string lines(999, '\n');
  std::string source = "id,text\n";
  for (int row = 0; row < 5000; ++row) source += fmt::format("{},\"{}.\"\n", row, lines);
  source += fmt::format("long,\"{}\"", std::string(3'000'000, '\n'));
  Batch batch;
  make_csv_reader({})->read_all(source, batch);
  EXPECT_TRUE(batch.unreadable.empty());
  ASSERT_EQ(batch.records.size(), 5001);
  EXPECT_EQ(batch.records[4999].root.items()[1].as_text(), lines + '.');
  EXPECT_EQ(batch.records[5000].root.items()[1].as_text().size(), 3'000'000);
}

TEST(CsvReaderTest, RefusesWhatIsNotUtf8Text) {
  using namespace std::string_view_literals;
  EXPECT_THAT(read_csv("x\0,\0y\0\n\0"sv), HasSubstr("UTF-16"));
  EXPECT_THAT(read_csv("BZh91AY&SY\xC1"), HasSubstr("bzip2"));
  EXPECT_THAT(read_csv("\xFD\x37zXZ\0\0"sv), HasSubstr("with xz"));
  EXPECT_THAT(read_csv("a.csv" + std::string(252, '\0') + "ustar" + '\0'), HasSubstr("a tar"));
  EXPECT_THAT(read_csv("\x1F\x8B\x08"), HasSubstr("compressed"));
  EXPECT_THAT(read_csv("a,\"b\n1,2\n"), HasSubstr("the header has a quote that is not closed"));
}

}  // namespace
}  // namespace headrace::test
