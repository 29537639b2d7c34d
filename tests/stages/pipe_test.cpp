#include <fmt/format.h>
#include <sys/stat.h>

#include <fstream>

#include "tests/support/packing.h"
#include "tests/support/pipeline_test.h"

namespace headrace::test {
namespace {

class PipeTest : public PipelineTest {
 protected:
  // The command that converts between two formats.
  std::string converter(const std::string& from, const std::string& to) {
    save(
        fmt::format("version: 1\nstages:\n  in: {{type: stdin, format: {}}}\n"
                    "  out: {{type: stdout, inputs: [in], format: {}}}\n"
                    "errors: {{type: local_fs, path: errors}}\n",
                    from, to));
    return fmt::format("{} run {}", HEADRACE_BINARY, (folder / "pipeline.yaml").native());
  }
};

TEST_F(PipeTest, ItConvertsAllItsInputEachTime) {
  const std::string command = converter("csv", "json");
  const std::string expected = "{\"a\":\"1\",\"b\":\"é\"}\n{\"a\":\"3\",\"b\":\"4\"}\n";
  EXPECT_EQ(filtered(command, "a;b\n1;é\n3;4"), expected);
  EXPECT_EQ(filtered("iconv -f UTF-8 -t UTF-16 | gzip | " + command, "a;b\n1;é\n3;4"), expected);
  EXPECT_EQ(filtered("while IFS= read -rN1 c; do printf %s \"$c\"; sleep 0.01; done | " + command,
                     "a;b\n1;é\n3;4"),
            expected);
  EXPECT_EQ(filtered(command, ""), "");
}

TEST_F(PipeTest, ALargeInputArrivesWholeAndInOrder) {
  EXPECT_EQ(filtered("(echo n; seq 500000) | " + converter("csv", "csv, compression: zstd") +
                         " | zstd -d | cksum",
                     ""),
            filtered("(echo n; seq 500000) | cksum", ""));
}

TEST_F(PipeTest, ARecordIsPrintedBeforeTheInputEnds) {
  EXPECT_EQ(
      filtered(
          "coproc " + converter("json", "json") +
              "; echo '{\"a\":1}' >&${COPROC[1]}; read -r line <&${COPROC[0]}; echo \"$line\"; "
              "kill $COPROC_PID; wait",
          ""),
      "{\"a\":1}\n");
}

// With this many threads, only the budget of 8 MiB keeps the origin from reading it all at once.
TEST_F(PipeTest, ASlowDestinationPausesTheOrigin) {
  constexpr std::size_t kMostAhead = 10 << 20;
  const std::string line = fmt::format("{{\"a\":\"{}\"}}\n", std::string(1000, 'x'));
  std::string input;
  while (input.size() < 2 * kMostAhead) input += line;
  put("a", input);
  ASSERT_EQ(::mkfifo((folder / "slow").c_str(), 0600), 0);
  ChildProcess child(
      {"/bin/sh", "-c", "exec " + converter("json", "json") + " --threads 32 <in/a >slow"},
      folder.path());
  std::ifstream slow(folder / "slow");
  std::size_t taken = 0;
  for (std::string record; std::getline(slow, record);) {
    taken += line.size();
    if (taken + kMostAhead >= input.size()) continue;
    std::ifstream place(fmt::format("/proc/{}/fdinfo/0", child.id()));
    std::string label;
    std::size_t read = 0;
    ASSERT_TRUE(place >> label >> read);
    ASSERT_GE(read, taken);
    ASSERT_LE(read, taken + kMostAhead);
  }
  EXPECT_EQ(taken, input.size());
  EXPECT_EQ(child.wait(), 0) << child.err();
}

TEST_F(PipeTest, CsvIsWrittenByNameUnderOneHeader) {
  EXPECT_EQ(filtered(converter("json", "csv"), R"({"a":1,"b":2} {"b":3,"a":4} {"c":5} {"b":6})"),
            "a,b\n1,2\n4,3\n,6\n");
  EXPECT_THAT(errors("message"), ::testing::ElementsAre(HasSubstr("'c' is not in the header")));
}

TEST_F(PipeTest, AClosedOutputEndsAnEndlessInput) {
  EXPECT_EQ(filtered("(yes 7 || true) | " + converter("json", "json") + " | head -2", ""),
            "7\n7\n");
}

TEST_F(PipeTest, WhatAnUnfinishedRunHeldIsNotInTheNextResult) {
  save(
      "version: 1\nstages:\n  in: {type: stdin, format: json}\n"
      "  sorted: {type: sort, inputs: [in], by: [{field: /}]}\n"
      "  out: {type: stdout, inputs: [sorted]}\n");
  const std::string command = fmt::format("{} run {} --checkpoint-interval 0", HEADRACE_BINARY,
                                          (folder / "pipeline.yaml").native());
  EXPECT_EQ(filtered("seq 100000 | " + command + " | head -1", ""), "1\n");
  EXPECT_EQ(filtered(command, "9\n8\n"), "8\n9\n");
}

TEST_F(PipeTest, CutCompressedInputFailsTheRun) {
  EXPECT_THAT(filtered("seq 100000 | gzip | (head -c 9000; cat >/dev/null) | " +
                           converter("json", "json") + " 2>&1 >/dev/null; echo code $?",
                       ""),
              ::testing::AllOf(HasSubstr("cut short at byte 9000"), HasSubstr("code 1")));
}

}  // namespace
}  // namespace headrace::test
