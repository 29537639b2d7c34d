#pragma once

#include <string_view>

namespace headrace {

// A stage with code in files of its own, so that a change to one is a change to the pipeline.
class RunsFiles {
 public:
  virtual ~RunsFiles() = default;
  // Empty if it has none.
  virtual std::string_view code_in_files() const = 0;
};

}  // namespace headrace
