#include <gtest/gtest.h>

#include <fstream>

#include "tests/expr/evaluate.h"

namespace headrace::expr_test {
namespace {

std::string outcome_of(const Json& example) {
  Batch batch;
  const bool header = example["id"].get<std::string>().starts_with("listmap-");
  Record record{load(example["record"], batch.memory, header)};
  const Json attributes = example.value("attributes", Json::object());
  for (const auto& entry : attributes.items()) {
    record.attributes = with_attribute(record.attributes, entry.key(),
                                       entry.value().get<std::string>(), batch.memory.arena);
  }
  try {
    return evaluate(example["expr"].get<std::string>(), batch, record);
  } catch (const SyntaxError& error) {
    return std::string("failed: ") + error.what();
  }
}

// The answers are those of Data Collector's own evaluator, except where a case has `differs`.
TEST(ExpressionCases, MatchDataCollector) {
  std::ifstream file(HEADRACE_SOURCE_DIR "/tests/expr/cases.jsonl");
  int ran = 0;
  for (std::string line; std::getline(file, line);) {
    const Json example = Json::parse(line);
    ++ran;
    const std::string outcome = outcome_of(example);
    if (example.contains("expect")) {
      EXPECT_EQ(outcome, dump(example["expect"])) << line;
    } else {
      EXPECT_TRUE(outcome.starts_with("failed: ")) << line << " gave " << outcome;
    }
  }
  EXPECT_EQ(ran, 509);
}

}  // namespace
}  // namespace headrace::expr_test
