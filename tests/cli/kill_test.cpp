// Ends the real program at random moments, again and again, until it gets through.
#include <fmt/format.h>

#include <csignal>
#include <random>

#include "tests/support/pipeline_test.h"
#include "tests/support/wait_until.h"

namespace headrace::test {
namespace {

class KillTest : public PipelineTest, public ::testing::WithParamInterface<int> {};

TEST_P(KillTest, NoRecordIsLostOrRepeated) {
  constexpr int kRows = 40'000;
  std::string expected;
  Strings rejected;
  int written = 0;
  for (int file = 0; file < 8; ++file) {
    std::string rows = "id,padding\n";
    for (int id = file * kRows / 8; id < (file + 1) * kRows / 8; ++id) {
      rows += fmt::format("{},{:100}\n", id, "");
      if (id % 97 == 0) rejected.push_back(std::to_string(id));
      if (id % 97 != 0) expected += fmt::format("{},{}\n", id, ++written);
    }
    put(fmt::format("{}.csv", file), rows);
  }
  save(Chain{.source = "format: csv\nafter_read: delete\nquiet_period: 0s",
             .stages = {R"(type: python
init: state['count'] = 0
script: |
  for record in records:
      if int(record.value['id']) % 97 == 0:
          error.write(record, record.value['id'])
          continue
      state['count'] += 1
      record.value['padding'] = state['count']
      output.write(record))"},
             .sink = "path: out\nmax_records: 700\nformat: {type: csv, header: false}"}
           .yaml());

  std::mt19937 random(1);
  int interruptions = 0;
  for (bool finished = false; !finished;) {
    // Timed from the first new file, so that it strikes in mid-run on a machine of any speed.
    const std::size_t files_before = published_files(folder / "out").size();
    ChildProcess child =
        start({"run", "pipeline.yaml", "--threads", "3", "--checkpoint-interval", "0", "--json"});
    ASSERT_TRUE(wait_until([&] {
      return child.has_ended() || published_files(folder / "out").size() > files_before;
    }));
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 8000));
    child.signal(GetParam());
    const int code = child.wait();
    ASSERT_TRUE(code == 0 || code == 128 + SIGKILL) << code << child.err();
    finished = code == 0 && child.out().contains(R"("outcome":"finished")");
    interruptions += finished ? 0 : 1;
    ASSERT_TRUE(expected.starts_with(published_text(folder / "out")));
  }
  EXPECT_GT(interruptions, 0);
  EXPECT_TRUE(published_text(folder / "out") == expected);
  EXPECT_EQ(errors("message"), rejected);
  EXPECT_THAT(hidden_files(folder.path()), IsEmpty());
  EXPECT_THAT(published_files(folder / "in"), IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Signals, KillTest, ::testing::Values(SIGKILL, SIGTERM),
                         [](const auto& signal) { return ::sigabbrev_np(signal.param); });

}  // namespace
}  // namespace headrace::test
