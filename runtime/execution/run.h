#pragma once

#include <chrono>
#include <filesystem>

#include "runtime/execution/summary.h"
#include "runtime/pipeline/pipeline.h"

namespace headrace {

class Flow;

// Watches a run. `before` is called for one job at a time, and so is `after`, in source order.
class Observer {
 public:
  virtual ~Observer() = default;
  // Once the stages are open, and before any job.
  virtual void started(Flow& /*flow*/) {}
  virtual void before(Job& /*job*/) {}
  // `summary` includes the job.
  virtual void after(Job& /*job*/, const Summary& /*summary*/, Flow& /*flow*/) {}
};

struct RunOptions {
  Environment environment;
  std::size_t threads = 0;  // 0 for one on each core, up to 8.
  std::chrono::milliseconds checkpoint_interval{1000};
  Observer* observer = nullptr;
  // Of a failed try at the same run, whose counts this one goes on from.
  const Summary* earlier = nullptr;
};

// Runs a pipeline that has no problems. It does not throw: a failure is in the summary, whose
// counts are then those of the last checkpoint.
Summary run_pipeline(const Pipeline& pipeline, const RunOptions& options);

}  // namespace headrace
