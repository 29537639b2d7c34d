// Other projects' conformance cases, which are kept outside this repository.
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "formats/csv/csv.h"
#include "formats/json/json.h"
#include "tests/support/decoding.h"
#include "tests/support/files.h"

namespace headrace::test {
namespace {

using nlohmann::json;

const fs::path kCases = fs::path(HEADRACE_SOURCE_DIR) / "../shared/cases/formats";

json read_records(const Reader& reader, const fs::path& file, std::size_t chunk_bytes) {
  json records = json::array();
  for (const std::string& piece : read_pieces(reader, read_text(file), chunk_bytes)) {
    records.push_back(json::parse(piece, nullptr, false));
  }
  return records;
}

TEST(PublishedCasesTest, Csv) {
  if (!fs::exists(kCases)) GTEST_SKIP() << "there is no " << kCases;
  const auto reader = make_csv_reader({.keep_empty_rows = true});
  int cases = 0;
  for (const fs::path& file : published_files(kCases)) {
    const bool in_suite = file.parent_path().filename().native().starts_with("csv-");
    if (!in_suite || file.extension() != ".csv") continue;
    const json expected = json::parse(read_text(fs::path(file).replace_extension(".json")));
    EXPECT_EQ(read_records(*reader, file, 1).dump(), expected.dump()) << file;
    EXPECT_EQ(read_records(*reader, file, 65'536).dump(), expected.dump()) << file;
    ++cases;
  }
  EXPECT_GT(cases, 0);
}

TEST(PublishedCasesTest, Json) {
  if (!fs::exists(kCases)) GTEST_SKIP() << "there is no " << kCases;
  int cases = 0;
  for (const fs::path& file : published_files(kCases / "json")) {
    if (file.extension() != ".json") continue;
    const json value = json::parse(read_text(file));
    const json alone = json::array({value});
    EXPECT_EQ(read_records(*make_json_reader({.split_arrays = false}), file, 1).dump(),
              alone.dump())
        << file;
    EXPECT_EQ(read_records(*make_json_reader({}), file, 65'536).dump(),
              (value.is_array() ? value : alone).dump())
        << file;
    ++cases;
  }
  EXPECT_GT(cases, 0);
}

}  // namespace
}  // namespace headrace::test
