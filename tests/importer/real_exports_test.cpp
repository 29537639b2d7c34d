// Exports that Data Collector made, which are kept outside this repository.
#include "importer/text.h"
#include "tests/importer/import_test.h"

namespace headrace::test {
namespace {

const fs::path kExports = fs::path(HEADRACE_SOURCE_DIR) / "../shared/cases/exports";

class RealExportTest : public PipelineTest {
 protected:
  void SetUp() override {
    if (!fs::exists(kExports)) GTEST_SKIP() << "there is no " << kExports;
  }

  std::string imported(const std::string& name) {
    const Exit result = headrace({"import", kExports / name});
    EXPECT_EQ(result.code, 0) << result.err;
    save(result.out);
    EXPECT_EQ(headrace({"validate", "pipeline.yaml"}).code, 0);
    return result.out;
  }
};

TEST_F(RealExportTest, Taxi) {
  put("nyc_taxi_data.csv",
      "payment_type,credit_card,pickup_datetime,fare_amount\n"
      "CRD,5100000000001234,2024-03-01 08:00:00,7.5\n"
      "CSH,,2024-03-02 09:30:00,12\n"
      "UNK,,2024-03-03 10:00:00,3\n"
      "CSH,,2024-03-04 11:00:00,free\n");
  std::string yaml = imported("taxi-basic.json");
  yaml = importer::replaced(yaml, "path: /tmp/", "path: out/");
  yaml = importer::replaced(yaml, "path: ${folder_path}", "path: in");
  EXPECT_EQ(run_yaml(yaml, folder.path()).counts(), "4 read, 2 written, 1 errors, 1 dropped");
  EXPECT_THAT(
      output(),
      ElementsAre(
          R"({"payment_type":"CRD","credit_card":"xxxxxxxxxxxx1234",)"
          R"("pickup_datetime":"2024-03-01T08:00:00Z","fare_amount":7.5,"type":"MasterCard"})",
          R"({"payment_type":"CSH","credit_card":"","pickup_datetime":"2024-03-02T09:30:00Z",)"
          R"("fare_amount":12.0,"credit_card_type":"'na'","date_portion":"2024-03-02"})"));
}

TEST_F(RealExportTest, DateConversions) {
  std::string yaml = imported("date-conversions.json");
  yaml = importer::replaced(yaml, "type: trash", "type: local_fs\n    path: out");
  EXPECT_EQ(run_yaml(yaml, folder.path()).counts(), "1 read, 1 written, 0 errors, 0 dropped");
  EXPECT_THAT(output("date1"), ElementsAre("2019-10-05T19:08:01Z"));
  EXPECT_THAT(output("date2"), ElementsAre("1970-10-05T19:08:01Z"));
  EXPECT_THAT(output("date3"), ElementsAre("2019-09-05T15:52:59.283431Z"));
  EXPECT_THAT(output("date3_GMT"), ElementsAre("Sep 5, 2019 15:52:59"));
  EXPECT_THAT(output("date4_CST"), ElementsAre("2020-04-21T20:13:37.000055Z"));
  EXPECT_THAT(output("date5_CST"), ElementsAre("2020-06-23T03:16:45.469128Z"));
  EXPECT_THAT(output("date6_EST"), ElementsAre("2020-06-23T03:16:45.469128Z"));
}

}  // namespace
}  // namespace headrace::test
