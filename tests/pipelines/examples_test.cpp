// The example pipelines give the same, right records for any thread count and chunk size.
#include <fmt/format.h>

#include <random>

#include "tests/support/pipeline_test.h"

namespace headrace::test {
namespace {

using Json = nlohmann::ordered_json;

class ExamplesTest : public PipelineTest, public ::testing::WithParamInterface<RunWith> {
 protected:
  Ran run_example(const std::string& yaml) { return run_yaml(yaml, folder.path(), GetParam()); }
  Strings records() const { return lines_of(published_text(folder / "out/records")); }

  void check_taxi(const std::string& pipeline) {
    const std::vector<std::pair<std::string, std::string>> issuers{
        {"4", "Visa"},      {"53", "MasterCard"}, {"37", "AMEX"},  {"304", "Diners Club"},
        {"65", "Discover"}, {"1800", "JCB"},      {"56", "Other"}, {"306", "Other"}};
    Strings expected{"id,payment_type,note,credit_card,credit_card_type"};
    Strings rejected;
    int without_card = 0;
    for (const std::string file : {"a.csv", "b.csv"}) {
      std::string rows = "id,payment_type,note,credit_card\n";
      for (int line = 2; line < 1002; ++line) {
        const std::string note = line % 7 == 0 ? R"("a ""b"", é")" : "plain";
        const auto kind = random() % 20;
        const std::string start = fmt::format("{},{},{},", line, kind < 8 ? "CSH" : "CRD", note);
        const auto& [prefix, issuer] = issuers[random() % issuers.size()];
        const std::string card = fmt::format("{}{:012}", prefix, random());
        if (kind < 8) {
          rows += start + "\n";
          expected.push_back(start + ",n/a");
        } else if (kind < 18) {
          rows += start + card + "\n";
          expected.push_back(fmt::format("{}{:x>{}},{}", start, card.substr(card.size() - 4),
                                         card.size(), issuer));
        } else {
          rows += start + (kind == 18 ? "\n" : card + ",extra\n");
          without_card += kind == 18 ? 1 : 0;
          rejected.push_back(fmt::format("{}:{}", (folder / "in" / file).native(), line));
        }
      }
      put(file, rows);
    }
    const Ran ran = run_example(example_pipeline(pipeline));
    EXPECT_EQ(ran.counts(), fmt::format("2000 read, {} written, {} errors, 0 dropped",
                                        expected.size() - 1, rejected.size()));
    EXPECT_EQ(records(), expected);
    EXPECT_EQ(published_field(folder / "out/errors", "source"), rejected);
    EXPECT_EQ(ran.summary.at("alerts").at(0).at("matches"), without_card);
  }

  std::mt19937 random{1};
};

TEST_P(ExamplesTest, Taxi) { check_taxi("taxi"); }

TEST_P(ExamplesTest, TaxiWithoutAScript) { check_taxi("taxi-native"); }

TEST_P(ExamplesTest, Convert) {
  std::string rows = "id,text\r\n";
  Strings expected;
  for (int id = 0; id < 2000; ++id) {
    const std::string text = std::string(random() % 40, 'x') + (id % 3 == 0 ? "\r\n,\\é" : "");
    rows += fmt::format("{:05},\"{}\"\r\n", id, text);
    expected.push_back(Json{{"id", fmt::format("{:05}", id)}, {"text", text}}.dump());
  }
  put("rows.csv", rows);
  EXPECT_EQ(run_example(example_pipeline("convert")).outcome(), "finished");
  EXPECT_EQ(records(), expected);
}

TEST_P(ExamplesTest, Events) {
  std::string lines;
  Strings expected;
  for (int id = 0; id < 2000; ++id) {
    const auto price = random() % 10'000;
    Json event{{"type", random() % 5 == 0 ? "heartbeat" : "sale"}, {"price_cents", price}};
    if (id % 3 == 0) event[fmt::format("key_{}", id)] = {1, nullptr, "x"};
    if (id % 4 != 0) event["user"] = {{"id", id}, {"email", fmt::format("u{}@example.org", id)}};
    event["quantity"] = id % 9;
    lines += event.dump() + '\n';
    if (event["type"] == "heartbeat") continue;
    if (id % 4 != 0) event["user"]["email"] = "xxxxxxxxxx";
    event["total_cents"] = price * (id % 9);
    expected.push_back(event.dump());
  }
  put("events.json", lines);
  EXPECT_EQ(run_example(example_pipeline("events")).counts(),
            fmt::format("2000 read, {} written, 0 errors, {} dropped", expected.size(),
                        2000 - expected.size()));
  EXPECT_EQ(records(), expected);
}

INSTANTIATE_TEST_SUITE_P(Schedules, ExamplesTest,
                         ::testing::Values(RunWith{1, 1 << 20}, RunWith{1, 1}, RunWith{2, 4096},
                                           RunWith{3, 700}, RunWith{8, 100}),
                         [](const auto& with) {
                           return fmt::format("{}Threads{}Bytes", with.param.threads,
                                              with.param.chunk_bytes);
                         });

}  // namespace
}  // namespace headrace::test
