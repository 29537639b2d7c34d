// The rules of `apache_log` and `w3c_log`.
#include <gtest/gtest.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "formats/json/json_text.h"
#include "formats/lines/line_formats.h"
#include "tests/support/decoding.h"
#include "tests/support/files.h"

namespace headrace::test {
namespace {

using nlohmann::json;
using Strings = std::vector<std::string>;

constexpr std::size_t kDefaultLimit = Reader::kDefaultMaxRecordBytes;
const std::string kStart = "192.0.2.1 - - [03/Mar/2024:08:15:01 +0000] ";

Strings apache(std::string_view source) {
  return read_pieces(*make_apache_log_reader(kDefaultLimit), source);
}
json apache_record(const std::string& line) { return json::parse(apache(line).at(0)); }
Strings w3c(std::string_view source, const Columns& columns = {}) {
  return read_pieces(*make_w3c_log_reader(columns, kDefaultLimit), source);
}

TEST(ApacheLogTest, EachLineIsCommonOrCombined) {
  EXPECT_EQ(apache("::1 id ann [t] \"GET /a?b HTTP/1.1\" 304 -\n\n"
                   "h - - [t] \"POST / HTTP/2.0\" 200 5 \"-\" \"curl (x)\"\r\n"),
            (Strings{R"({"clientip":"::1","ident":"id","auth":"ann","timestamp":"t","verb":"GET",)"
                     R"("request":"/a?b","httpversion":"1.1","rawrequest":null,"response":"304",)"
                     R"("bytes":null})",
                     R"({"clientip":"h","ident":null,"auth":null,"timestamp":"t","verb":"POST",)"
                     R"("request":"/","httpversion":"2.0","rawrequest":null,"response":"200",)"
                     R"j("bytes":"5","referrer":null,"agent":"curl (x)"})j"}));
}

TEST(ApacheLogTest, OddRequests) {
  const auto parts = [](const std::string& request) {
    const json record = apache_record(kStart + '"' + request + "\" 400 0");
    return json{record["verb"], record["request"], record["httpversion"], record["rawrequest"]}
        .dump();
  };
  EXPECT_EQ(parts("GET /"), R"(["GET","/",null,null])");
  EXPECT_EQ(parts("GET /a b HTTP/1.0"), R"(["GET","/a b","1.0",null])");
  EXPECT_EQ(parts("-"), "[null,null,null,null]");
  EXPECT_EQ(parts(""), R"([null,null,null,""])");
  EXPECT_EQ(parts("hello"), R"([null,null,null,"hello"])");
  EXPECT_EQ(parts(R"(\x16\x03 x)"), R"([null,null,null,"\\x16\\x03 x"])");
}

TEST(ApacheLogTest, Escapes) {
  const auto agent = [](const std::string& written) {
    return apache_record(kStart + R"("-" 200 1 "-" ")" + written + '"')["agent"];
  };
  EXPECT_EQ(agent(R"(a\"b\\)"), "a\"b\\");
  EXPECT_EQ(agent(R"(\t\x22caf\xC3\xa9)"), "\t\"café");
  EXPECT_EQ(agent(R"(\xe9 \x00 \xZZ \q \\x41)"), R"(\xe9 \x00 \xZZ \q \x41)");
}

TEST(ApacheLogTest, UserNames) {
  const auto user = [](const std::string& name) {
    return apache_record("h - " + name + R"( [t] "-" 401 1)")["auth"];
  };
  EXPECT_EQ(user("\"\""), "");
  EXPECT_EQ(user("night [shift] a"), "night [shift] a");
  EXPECT_EQ(user(R"(a] \"b)"), "a] \"b");
}

TEST(ApacheLogTest, FurtherFieldsAreKept) {
  EXPECT_EQ(apache_record(kStart + R"("-" 200 1 "-" "-" "x" 7)")["extra"], "\"x\" 7");
  EXPECT_EQ(apache_record(kStart + R"("-" 200 1 350)")["extra"], "350");
  EXPECT_FALSE(apache_record(kStart + R"("-" 200 1  )").contains("extra"));
}

TEST(ApacheLogTest, OtherLinesAreErrors) {
  for (const std::string& line :
       Strings{"hello", R"(h [t] "-" 200 1)", "site:80 " + kStart + R"("-" 200 1)",
               kStart + R"("GET /\")", kStart + R"("-" 200)", kStart + R"("-" 200 1x)",
               kStart + R"("-" 200 1 "-")", kStart + R"("-" 200 1 "-" "cut)",
               kStart + R"("-" 200 1 "-" "a"b")"}) {
    EXPECT_EQ(apache(line), Strings{"!LOG_LINE"}) << line;
  }
  EXPECT_EQ(apache(kStart + "\"caf\xE9\" 200 1"), Strings{"!TEXT_ENCODING"});
}

TEST(W3cLogTest, FieldsChange) {
  EXPECT_EQ(w3c("#Version: 1\r\n#Fields: a b\r\n1 -\r\n#Fields: a b\n3 4\n#fields:  c c\n5  6 \n7"),
            (Strings{R"({"a":"1","b":null})", R"({"a":"3","b":"4"})", R"({"c":"5","c#2":"6"})",
                     "!LOG_LINE"}));
}

TEST(W3cLogTest, QuotesAndTabs) {
  EXPECT_EQ(w3c("#Fields: a b\n\"x \"\"y\"\"\" \"-\"\n\"stray b\\\nx y\t\n\tx y\n1 2 3\n"),
            (Strings{R"({"a":"x \"y\"","b":"-"})", R"({"a":"\"stray","b":"b\\"})",
                     R"({"a":"x","b":"y"})", R"({"a":"","b":"x y"})", "!LOG_LINE"}));
}

TEST(W3cLogTest, LinesWithNoDirectiveNeedColumns) {
  EXPECT_EQ(w3c("1\n#Fields: b\n2\n"), (Strings{"!LOG_NO_FIELDS", R"({"b":"2"})"}));
  EXPECT_EQ(w3c("1\n#Fields: b\n2\n", {"a"}), (Strings{R"({"a":"1"})", R"({"b":"2"})"}));
}

TEST(W3cLogTest, APieceOfAnUncutSourceKeepsItsOwnFields) {
  Batch batch;
  const auto decoder =
      make_w3c_log_reader({}, kDefaultLimit)->read_all("#Fields: a\n1\n#Fields: b\n2\n", batch);
  EXPECT_EQ(decoder->standalone_of(batch, 0), "#Fields: a\n1\n");
  Batch again;
  decoder->decode_again(batch, 1, again);
  EXPECT_EQ(to_json(again.records.at(0).root), R"({"b":"2"})");
}

// Other projects' logs, which are kept outside this repository.
TEST(PublishedCasesTest, Logs) {
  const fs::path folder = fs::path(HEADRACE_SOURCE_DIR) / "../shared/cases/formats/logs";
  if (!fs::exists(folder)) GTEST_SKIP() << "there is no " << folder;
  struct Case {
    std::string name;
    int records;
    int errors;
  };
  for (const auto& [name, records, errors] :
       std::vector<Case>{{"apache-combined-site", 1422, 1},
                         {"apache-combined-odd", 6, 0},
                         {"apache-combined-bad-line", 2, 1},
                         {"apache-combined-extra-field", 2, 0},
                         {"apache-common-ipv6", 6, 0},
                         {"apache-combined-made-up", 7, 0},
                         {"iis85-site", 210, 0},
                         {"iis85-non-ascii", 1, 0},
                         {"iis-advanced-quoted", 3, 0},
                         {"iis10-fields-change", 3, 0},
                         {"iis10-ipv6-zone", 1, 0},
                         {"w3c-too-many-values", 0, 1}}) {
    const std::string source = read_text(folder / (name + ".log"));
    const Strings pieces = name.starts_with("apache") ? apache(source) : w3c(source);
    const auto bad = std::ranges::count(pieces, "!LOG_LINE");
    EXPECT_EQ(bad, errors) << name;
    EXPECT_EQ(std::ssize(pieces) - bad, records) << name;
  }

  int no_size = 0;
  std::int64_t total = 0;
  for (const std::string& piece : apache(read_text(folder / "apache-combined-site.log"))) {
    if (piece.starts_with('!')) continue;
    const json size = json::parse(piece)["bytes"];
    no_size += size.is_null() ? 1 : 0;
    total += size.is_null() ? 0 : std::stoll(size.get<std::string>());
  }
  EXPECT_EQ(no_size, 85);
  EXPECT_EQ(total, 398'027'578);
}

}  // namespace
}  // namespace headrace::test
