// What `validate` promises for each destination. It needs no server.
#include "tests/support/program_test.h"
#include "tests/support/server.h"

namespace headrace::test {
namespace {

class GuaranteesTest : public ProgramTest {
 protected:
  std::string guarantee(const Route& route, const std::string& stage = "sink") {
    save(route);
    const Exit exit = headrace({"validate", "pipeline.yaml", "--json"});
    EXPECT_EQ(exit.code, 0) << exit.out << exit.err;
    const auto answer = nlohmann::json::parse(exit.out);
    for (const auto& entry : answer.at("guarantees")) {
      if (entry.at("stage") == stage) return entry.at("guarantee");
    }
    return "none";
  }

  static std::string at(const ClosedPort& port) { return "\nbrokers: 127.0.0.1:" + port.number(); }

  const ClosedPort one;
  const ClosedPort two;
  const std::string consumer =
      "type: kafka_consumer\ntopics: [in]\ngroup: g\nformat: json" + at(one);
  const std::string producer = "type: kafka_producer\ntopic: out" + at(one);
  const std::string other_producer = "type: kafka_producer\ntopic: out" + at(two);
  const std::string table = "type: database_table\nurl: sqlite:one.db\ntable: t";
};

TEST_F(GuaranteesTest, EachPairOfOriginAndDestination) {
  EXPECT_EQ(guarantee({}), "exactly once");
  EXPECT_EQ(guarantee({.sink = table}), "exactly once");
  EXPECT_EQ(guarantee({.sink = producer}), "at least once");
  EXPECT_EQ(guarantee({.source = consumer}), "exactly once on one instance");
  EXPECT_EQ(guarantee({.source = consumer, .sink = table}), "exactly once on one instance");
  EXPECT_EQ(guarantee({.source = consumer, .sink = producer}), "exactly once");
  EXPECT_EQ(guarantee({.source = consumer, .sink = other_producer}), "at least once");
}

TEST_F(GuaranteesTest, ErrorRecordsHaveTheirOwn) {
  EXPECT_EQ(guarantee({.errors = producer}, "error records"), "at least once");
  EXPECT_EQ(guarantee({.source = consumer, .sink = producer, .errors = producer}, "error records"),
            "exactly once");
}

TEST_F(GuaranteesTest, OnlyOneServerDecidesACheckpoint) {
  const Route route{.source = consumer,
                    .sink = producer,
                    .more_stages = "rows:\n  inputs: [source]\n" + indented(table, 2)};
  EXPECT_EQ(guarantee(route), "exactly once");
  EXPECT_EQ(guarantee(route, "rows"), "at least once");
}

TEST_F(GuaranteesTest, TheExamplesPrintThem) {
  for (const auto& [example, line] : std::map<std::string, std::string>{
           {"kafka-consume", "\n  files: exactly once on one instance; "},
           {"kafka-produce", "\n  topic: at least once; "},
           {"database-export", "\n  rows: exactly once\n"},
           {"database-import", "\n  files: exactly once\n"}}) {
    save_example(example);
    EXPECT_THAT(headrace({"validate", "pipeline.yaml"}).out, HasSubstr(line));
  }
}

TEST_F(GuaranteesTest, AScriptsStateIsSaidNotToFollowAPartition) {
  save({.source = consumer, .stages = {"type: python\nscript: pass"}});
  EXPECT_THAT(headrace({"validate", "pipeline.yaml"}).out, HasSubstr("not follow a partition"));
}

}  // namespace
}  // namespace headrace::test
