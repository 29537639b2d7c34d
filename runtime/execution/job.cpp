#include "runtime/execution/job.h"

#include "runtime/pipeline/pipeline.h"

namespace headrace {

StageCounts& StageCounts::operator+=(const StageCounts& other) {
  in += other.in;
  out += other.out;
  errors += other.errors;
  dropped += other.dropped;
  merged += other.merged;
  held += other.held;
  nanoseconds += other.nanoseconds;
  return *this;
}

Job::Job(const Pipeline& pipeline)
    : stages(pipeline.stages.size()),
      lanes(pipeline.ports.size()),
      lane_counts(pipeline.ports.size()),
      findings(pipeline.rules.size()) {}

void Job::reset() {
  chunk.batch.reset();
  chunk.decoder.reset();
  chunk.decoder_state = 0;
  chunk.events_before.clear();
  chunk.events_after.clear();
  chunk.only_through.clear();
  chunk.released_by.clear();
  chunk.settles = false;
  chunk.actions = {};
  for (AtStage& stage : stages) {
    stage.input.clear();
    stage.counts = {};
  }
  for (std::vector<Record>& lane : lanes) lane.clear();
  std::ranges::fill(lane_counts, 0);
  rejections.clear();
  std::ranges::fill(findings, RuleFindings());
  changes.clear();
  events.clear();
  keep_lanes = is_narrow = checkpoint = last = finishes_run = false;
}

}  // namespace headrace
