// Every example has cases, and passes them.
#include "tests/support/pipeline_test.h"

namespace headrace::test {
namespace {

TEST(ExampleCases, EveryExampleHasSomeAndPassesThem) {
  const TempFolder elsewhere;
  int examples = 0;
  for (const fs::path& file : fs::directory_iterator(HEADRACE_SOURCE_DIR "/pipelines")) {
    if (file.extension() != ".yaml") continue;
    ++examples;
    const Exit exit = run_headrace({"test", file}, elsewhere.path());
    EXPECT_EQ(exit.code, 0) << file << '\n' << exit.out << exit.err;
  }
  EXPECT_GT(examples, 0);
}

}  // namespace
}  // namespace headrace::test
