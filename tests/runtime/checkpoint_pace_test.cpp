#include "runtime/execution/checkpoint_pace.h"

#include <gtest/gtest.h>

namespace headrace::test {
namespace {

TEST(CheckpointPace, ASlowCheckpointPutsTheNextOneOff) {
  using namespace std::chrono_literals;
  using Clock = CheckpointPace::Clock;
  const Clock::time_point now = Clock::now();
  CheckpointPace pace;
  pace.marked(now - 3s);
  EXPECT_EQ(pace.next(1s), Clock::time_point::max());
  EXPECT_LT(pace.next(0s), now);

  pace.taken(now - 2s);
  EXPECT_GE(pace.next(1s), now + 8s);
  EXPECT_EQ(pace.next(1h), now - 3s + 1h);

  pace.marked(now - 1h);
  pace.taken(now - 1h);
  EXPECT_LE(pace.next(1s), Clock::now() + 15s);
}

}  // namespace
}  // namespace headrace::test
