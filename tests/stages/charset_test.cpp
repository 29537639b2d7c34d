#include <fmt/format.h>

#include "tests/support/packing.h"
#include "tests/support/pipeline_test.h"

namespace headrace::test {
namespace {

using ::testing::ElementsAre;

constexpr const char* kMark = "\xEF\xBB\xBF";

class CharsetTest : public PipelineTest {
 protected:
  static Chain chain(const std::string& charset = "") {
    return {.source =
                fmt::format("format: {{type: csv, charset: '{}'}}\nquiet_period: 0s", charset)};
  }
};

TEST_F(CharsetTest, AMarkDecidesWhateverTheChunksAndTheSetting) {
  // U+010A and U+0A0D hold the bytes of line ends.
  const std::string text = std::string(kMark) + "\"n\";t\r\n1;\"Ċ\r\n😀\"\r\n2;\u0a0dé\r\n3;last";
  for (const char* charset : {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
    put(charset, encoded(text, charset));
  put("packed", gzipped(encoded(text, "UTF-16LE")));
  for (std::size_t size = 1; size < 24; ++size) {
    run(chain(size % 2 == 0 ? "" : "windows-1252"), {.chunk_bytes = size, .fresh = true});
    const Strings values = output("t");
    ASSERT_EQ(values.size(), 18) << size;
    for (std::size_t at = 0; at < values.size(); at += 3)
      EXPECT_THAT(std::span(values).subspan(at, 3), ElementsAre("Ċ\r\n😀", "\u0a0dé", "last"));
  }
}

TEST_F(CharsetTest, OtherEncodingsTakeTheSetting) {
  for (const auto& [charset, value] : {std::pair("windows-1252", "€ü"),
                                       {"Shift_JIS", "表ソ"},
                                       {"UTF-16BE", "é"},
                                       {"IBM037", "é"},
                                       {"GB18030", "😀中"}}) {
    put("a", encoded(fmt::format("n,t\n1,{}\n2,x\n", value), charset));
    run(chain(charset), {.chunk_bytes = 3, .fresh = true});
    EXPECT_THAT(output("t"), ElementsAre(value, "x")) << charset;
  }
}

TEST_F(CharsetTest, PositionsCountSourceBytesAndARunResumesAtThem) {
  const std::string first = encoded(std::string(kMark) + "n,t\n1,€😀\n", "UTF-16LE");
  put("a", first);
  run(chain());
  append_text(folder / "in/a", encoded("short\n2,é\n", "UTF-16LE"));
  EXPECT_EQ(run(chain()).counts(), "2 read, 1 written, 1 errors, 0 dropped");
  EXPECT_THAT(output("t"), ElementsAre("€😀", "é"));
  EXPECT_THAT(errors("position"),
              ElementsAre(fmt::format(R"({{"line":3,"offset":{}}})", first.size())));
}

TEST_F(CharsetTest, InvalidBytesCostTheirRowAndNameTheSetting) {
  const std::string lone_surrogate("\x00\xD8", 2);
  put("a", encoded(std::string(kMark) + "n,t\n1,", "UTF-16LE") + lone_surrogate +
               encoded("\n2,ok\n3,", "UTF-16LE") + 'x');
  Chain deleting = chain();
  deleting.source += "\nafter_read: delete";
  run(deleting);
  EXPECT_THAT(output("t"), ElementsAre("ok"));
  EXPECT_THAT(errors("message"), ElementsAre(HasSubstr("`charset`"), HasSubstr("`charset`")));
  EXPECT_TRUE(exists(folder / "in/a"));
}

TEST_F(CharsetTest, AReplayUsesTheCharsetThatWasSetSince) {
  put("a", encoded("n,t\n1,plain\n2,Zürich\n", "windows-1252"));
  EXPECT_EQ(run(chain()).counts(), "2 read, 1 written, 1 errors, 0 dropped");
  save(chain("windows-1252").yaml());
  EXPECT_EQ(headrace({"replay", "pipeline.yaml"}).code, 0);
  EXPECT_THAT(output("t"), ElementsAre("plain", "Zürich"));
}

TEST_F(CharsetTest, AReplayDoesNotConvertTwice) {
  put("a", encoded("n,t\n2,Zürich\n", "windows-1252"));
  Chain strict = chain("windows-1252");
  strict.sink += "\nrequired_fields: [/absent]";
  run(strict);
  save(chain("windows-1252").yaml());
  headrace({"replay", "pipeline.yaml"});
  EXPECT_THAT(output("t"), ElementsAre("Zürich"));
}

TEST_F(CharsetTest, WhatCannotBeKnownIsAskedFor) {
  put("a", encoded("n,t\n1,2\n", "UTF-16LE"));
  run(chain());
  EXPECT_THAT(errors("message"), ElementsAre(HasSubstr("`charset: UTF-16LE`")));
  EXPECT_THAT(run(chain("UTF-16")).log, HasSubstr("must be UTF-16LE or UTF-16BE"));
  EXPECT_THAT(problems_in(chain("klingon").yaml()),
              ElementsAre(HasSubstr("not a known character set")));
  EXPECT_THAT(problems_in(chain("ISO-2022-JP").yaml()), ElementsAre(HasSubstr("shift states")));
}

}  // namespace
}  // namespace headrace::test
