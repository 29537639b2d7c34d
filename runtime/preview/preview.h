#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "runtime/preview/sample.h"
#include "runtime/preview/trace.h"

namespace headrace {

// One run of a pipeline over a sample. Processors really run; nothing is written or committed.
// The pipeline may have problems: a stage that has one takes records, and gives none.
class Preview {
 public:
  // Throws what would fail a run.
  Preview(const Pipeline& pipeline, const Sample& sample, const StopSignal* stop = nullptr);
  // Over input that `fill` decodes into each of so many empty chunks.
  Preview(const Pipeline& pipeline, std::size_t chunks,
          const std::function<void(std::size_t index, Chunk&)>& fill,
          const StopSignal* stop = nullptr);

  const Pipeline& pipeline() const { return pipeline_; }
  const Redactor& redactor() const { return flow_.redactor(); }
  Trace trace(bool reveal) const;
  const std::vector<std::unique_ptr<Job>>& jobs() const { return jobs_; }

 private:
  const Pipeline& pipeline_;
  Flow flow_;
  std::vector<std::unique_ptr<Job>> jobs_;
};

}  // namespace headrace
