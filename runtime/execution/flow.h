#pragma once

#include <deque>
#include <stdexcept>

#include "runtime/errors/redactor.h"
#include "runtime/execution/job.h"
#include "runtime/execution/narrowing.h"
#include "runtime/pipeline/pipeline.h"

namespace headrace {

// Takes jobs through a pipeline's stages. Runs and previews differ only in who calls it.
class Flow {
 public:
  explicit Flow(const Pipeline& pipeline);

  // Makes records of the chunk's bytes. This is the origin's work that any thread can do.
  void decode(Job& job) const;
  // For a holder: the part that takes one job at a time. `run_stage` follows, on any thread.
  void hold(Job& job, std::size_t index, const Environment& environment) const;
  // Runs one of the user's stages, after all that come before it.
  void run_stage(Job& job, std::size_t index) const;
  // After the last of them: prepares the error records and their originals.
  void collect_errors(Job& job) const;
  // In source order: hands the job to the destinations and the rules.
  void deliver(Job& job);
  // If so, a server may still refuse records in `deliver`, which then calls `collect_errors`.
  bool may_refuse() const { return may_refuse_; }

  const Redactor& redactor() const { return redactor_; }
  std::deque<RuleWatch>& watches() { return watches_; }

 private:
  void run_origin(Job& job) const;
  void process(Job& job, std::size_t index) const;
  void emit_released(Job& job, std::size_t index) const;
  void gather_input(Job& job, std::size_t index) const;
  void finish_lane(Job& job, std::size_t port) const;
  void finish_lanes(Job& job, std::size_t index) const;
  void keep_originals(Job& job) const;

  void count_rejections(Job& job, std::size_t index, std::size_t first) const;
  void write(Job& job, std::size_t index) const;
  void write_errors(Job& job) const;

  const Pipeline& pipeline_;
  bool may_refuse_ = false;
  Redactor redactor_;
  Narrowing narrowing_;
  std::deque<RuleWatch> watches_;
};

}  // namespace headrace
