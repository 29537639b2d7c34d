#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "runtime/execution/rule_watch.h"
#include "runtime/stage/stage.h"

namespace headrace {

struct Pipeline;

// For one stage: in + created = out + errors + dropped + held.
struct StageCounts {
  std::uint64_t in = 0;
  std::uint64_t out = 0;
  std::uint64_t errors = 0;
  std::uint64_t dropped = 0;
  std::uint64_t merged = 0;  // Those of the dropped that went into another record, as into a sum.
  std::int64_t held = 0;     // Negative if it lets go of more than it takes.
  std::uint64_t nanoseconds = 0;

  StageCounts& operator+=(const StageCounts& other);
};

// One chunk on its way through the pipeline, with all that is made from it. Reused.
struct Job {
  struct AtStage {
    std::vector<Record> input;
    std::unique_ptr<Scratch> scratch;
    StageCounts counts;
    std::chrono::steady_clock::time_point done_at;
  };

  explicit Job(const Pipeline& pipeline);
  void reset();

  Chunk chunk;
  std::vector<AtStage> stages;
  std::vector<std::vector<Record>> lanes;  // By port.
  std::vector<std::uint64_t> lane_counts;
  std::vector<Rejection> rejections;
  std::vector<RuleFindings> findings;
  StateChanges changes;

  // Leaves each lane as its stage emitted it, for a preview or a snapshot.
  bool keep_lanes = false;
  // The origin's records have only the fields that `Narrowing` names.
  bool is_narrow = false;
  // A checkpoint follows this job,
  bool checkpoint = false;
  // and with this, no other job does.
  bool last = false;
  bool finishes_run = false;
  OriginProgress progress;
  std::chrono::steady_clock::time_point read_at;
  // What destinations have to tell, by port.
  std::vector<std::pair<std::size_t, Event>> events;
};

}  // namespace headrace
