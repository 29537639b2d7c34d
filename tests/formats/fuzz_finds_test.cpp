// Input on which a fuzzer found a fault, cut down to what matters.
#include <gtest/gtest.h>

#include <array>

#include "formats/bytes/compression.h"
#include "formats/csv/csv.h"
#include "formats/json/json_text.h"
#include "formats/lines/line_formats.h"
#include "formats/xml/xml.h"
#include "tests/support/decoding.h"

namespace headrace::test {
namespace {

using namespace std::string_view_literals;

void expect_records_stand_alone(const Reader& reader, std::string_view source) {
  Batch batch;
  const auto decoder = reader.read_all(source, batch);
  ASSERT_FALSE(batch.records.empty());
  for (const Record& record : batch.records) {
    EXPECT_EQ(read_pieces(reader, decoder->standalone_of(batch, record.source)),
              std::vector{to_json(record.root)});
  }
}

TEST(FuzzFindsTest, ALineThatStartsLikeAnotherEncodingStandsAlone) {
  const std::string_view source = "abc\n\0bc\n\xEF\xBB\xBFyz\nPK\x03\x04\nP*M\x18\n"sv;
  expect_records_stand_alone(*make_text_reader({}, 100), source);
  expect_records_stand_alone(*make_w3c_log_reader({"a"}, 100), source);
  expect_records_stand_alone(*make_fixed_width_reader({{{"a", 3}}}, 100), source);
}

TEST(FuzzFindsTest, ARowStandsAloneWhateverWasAboveItsHeader) {
  expect_records_stand_alone(*make_csv_reader({}), "Title,\n,\na,b\n1,2\nx,y\n");
  expect_records_stand_alone(*make_csv_reader({}), "sep=a;b,c\n1;2\n3,4;5\n");
}

TEST(FuzzFindsTest, ARowThatEndsTheSourceWithAnEscapeStandsAlone) {
  expect_records_stand_alone(*make_csv_reader({.dialect = {.escape = '\\'}}), "a,b\n1,2\\");
}

TEST(FuzzFindsTest, AChunkMayEndWithAMalformedXmlTag) {
  const auto reader = make_xml_reader({"r"});
  for (std::size_t chunk_bytes = 1; chunk_bytes < 20; ++chunk_bytes) {
    EXPECT_EQ(read_pieces(*reader, "<r<r <r<r <r/>", chunk_bytes).size(), 5) << chunk_bytes;
  }
}

TEST(FuzzFindsTest, GzipWithAnInvalidCodeAtItsVeryEndIsDamaged) {
  const std::string_view source =
      "\037\213\010\000\000\000\000\000\002\003K\324I\342J$\200CEU-\376a\000,K\3241\342\002\000"
      "3B!U\004\000\000\000"sv;
  std::string_view in = source;
  std::array<char, 4096> bytes{};
  std::span<char> out = bytes;
  const auto decompressor = Decompressor::make(Compression::Gzip);
  decompressor->run(in, out);
  EXPECT_NE(decompressor->damage(), "");
  EXPECT_LE(in.size(), source.size());
}

}  // namespace
}  // namespace headrace::test
