// The vectorised scans against plain loops, on every instruction set that this machine has.
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <random>

#include <algorithm>

#include "formats/byte_scan.h"
#include "formats/csv/csv_scan.h"
#include "record/buffer.h"
#include "record/text.h"

namespace headrace {
namespace {

using Offsets = std::vector<std::uint32_t>;

struct Reference {
  CsvScan scan;
  Offsets separators;
  Offsets line_ends;
};

Reference scan_plainly(std::string_view text, char delimiter) {
  enum : std::uint8_t { Start, Plain, Quoted, AfterQuote } state = Start;
  Reference found;
  for (std::uint32_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (state == Quoted) {
      if (c == '"') state = AfterQuote;
    } else if (c == delimiter || c == '\n' || c == '\r') {
      state = Start;
      found.separators.push_back(at);
      found.scan.field_start = at + 1;
      if (c == delimiter) continue;
      found.line_ends.push_back(at);
      found.scan.rows_end = at + 1;
    } else if (c == '"' && state != Plain) {
      state = Quoted;
    } else if (state == AfterQuote) {
      found.scan.stop = CsvScan::TextAfterQuote;
      return found;
    } else {
      state = Plain;
    }
  }
  if (state == Quoted) found.scan.stop = CsvScan::InsideQuotes;
  return found;
}

class ScanTest : public ::testing::TestWithParam<std::int64_t> {
 protected:
  ScanTest() { hwy::SetSupportedTargetsForTest(GetParam()); }
  ~ScanTest() override { hwy::SetSupportedTargetsForTest(0); }

  // What lies in the padding must not count, so that is filled too.
  std::string_view random_text() {
    static const std::vector<std::string> kParts{
        "a",  "bcd", "é",  ",",   ",",   "\t",   "\n",        "\r\n",
        "\\", "x\"", "\"", ",\"", "\",", "\"\"", ",\"q\n\",", "0123456789012345678901234567890"};
    buffer_.truncate(0);
    const std::size_t size = random_() % 300;
    while (buffer_.size() < size + 64) buffer_.append(kParts[random_() % kParts.size()]);
    return buffer_.view().substr(0, size);
  }

 private:
  std::mt19937 random_{1};
  Buffer buffer_;
};

TEST_P(ScanTest, CsvStructure) {
  const auto parts = [](const CsvScan& scan) {
    return std::tuple<int, std::size_t, std::size_t>(scan.stop, scan.rows_end, scan.field_start);
  };
  CsvIndex index;
  for (int round = 0; round < 4000; ++round) {
    const std::string_view text = random_text();
    const char delimiter = round % 4 == 0 ? '\t' : ',';
    const Reference expected = scan_plainly(text, delimiter);
    ASSERT_EQ(parts(scan_csv(text, delimiter, nullptr)), parts(expected.scan)) << text;
    ASSERT_EQ(parts(scan_csv(text, delimiter, &index)), parts(expected.scan)) << text;
    ASSERT_EQ(Offsets(index.separators.begin(), index.separators.end), expected.separators) << text;
    ASSERT_EQ(Offsets(index.line_ends.begin(), index.line_ends.end), expected.line_ends) << text;
  }
}

TEST_P(ScanTest, ByteSearches) {
  for (int round = 0; round < 1000; ++round) {
    const std::string_view text = random_text();
    ASSERT_EQ(count_byte(text, '\n'), std::ranges::count(text, '\n'));
    ASSERT_EQ(find_json_escape(text),
              std::ranges::find_if(text, text::needs_json_escape) - text.begin());
  }
}

INSTANTIATE_TEST_SUITE_P(Targets, ScanTest,
                         ::testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& target) { return hwy::TargetName(target.param); });

}  // namespace
}  // namespace headrace
