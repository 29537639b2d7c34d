#include <fmt/format.h>

#include "tests/support/pipeline_test.h"

namespace headrace::test {
namespace {

class RulesTest : public PipelineTest {
 protected:
  RulesTest() {
    std::string lines;
    for (int n = 1; n <= 1000; ++n) lines += fmt::format("{{\"n\":{}}}\n", n);
    put("a", lines);
  }

  // The alerts, which must not depend on how the work was divided.
  nlohmann::ordered_json alerts(const std::string& condition, const std::string& settings) {
    const Chain chain{.rest = fmt::format("rules:\n  r:\n    link: source\n    condition: {}\n{}",
                                          condition, indented(settings, 4))};
    const Ran ran = run(chain, {.fresh = true});
    EXPECT_EQ(run(chain, {.threads = 4, .chunk_bytes = 70, .fresh = true}).summary["alerts"],
              ran.summary["alerts"]);
    EXPECT_EQ(ran.summary["written"], 1000);
    log = ran.log;
    return ran.summary["alerts"];
  }

  std::string log;
};

TEST_F(RulesTest, ACountRaisesOneAlertWithItsTextAndSamples) {
  EXPECT_EQ(
      alerts("${record.n % 100 == 0}", "threshold: 10\nkeep_samples: 2\nalert: saw ${record.n}")
          .dump(),
      R"([{"rule":"r","text":"saw 100","matches":10,"samples":[{"n":100},{"n":200}]}])");
  EXPECT_EQ(log, "warning: r: alert: saw 100\n");
  EXPECT_EQ(alerts("${record.n % 100 == 0}", "threshold: 11").size(), 0);
}

TEST_F(RulesTest, AShareCountsOnceEnoughRecordsWereSeen) {
  EXPECT_EQ(alerts("${record.n <= 5}", "threshold: 5%").size(), 1);
  EXPECT_EQ(alerts("${record.n <= 4}", "threshold: 5%").size(), 0);
  EXPECT_EQ(alerts("${record.n > 950}", "threshold: 5%").size(), 1);
  EXPECT_EQ(alerts("'true'", "threshold: 5%\nmin_records: 1001").size(), 0);
}

TEST_F(RulesTest, SamplingLooksAtAboutItsShare) {
  EXPECT_NEAR(alerts("'true'", "sampling: 20%").at(0).at("matches").get<int>(), 200, 80);
}

TEST_F(RulesTest, AFailingConditionWarnsOnceAndRejectsNothing) {
  EXPECT_EQ(alerts("${record.n % (record.n - record.n) == 0}", "").size(), 0);
  EXPECT_THAT(lines_of(log), ::testing::ElementsAre(HasSubstr("the rule's condition fails")));
}

TEST_F(RulesTest, ASampleKeepsItsDigits) {
  put("a", R"({"n":51.30})");
  save(Chain{.rest = "rules: {r: {condition: '${record.n > 51}'}}"}.yaml());
  EXPECT_THAT(headrace({"run", "pipeline.yaml", "--json"}).out, HasSubstr(R"({"n":51.30})"));
}

}  // namespace
}  // namespace headrace::test
