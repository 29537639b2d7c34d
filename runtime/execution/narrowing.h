#pragma once

#include <optional>
#include <vector>

#include "runtime/execution/job.h"

namespace headrace {

// Where every way from the origin ends in a stage that takes a few fields and drops the rest, as
// `aggregate` does, the origin need not make the rest.
class Narrowing {
 public:
  explicit Narrowing(const Pipeline& pipeline);

  void decode(Job& job) const;
  // Gives the job's rejected records the fields that were left out.
  void widen_rejections(Job& job) const;

 private:
  std::optional<std::vector<FieldName>> names_;  // Nothing if all are needed.
  std::vector<bool> takes_origins_;              // By stage: its input is the origin's records.
};

}  // namespace headrace
