#pragma once

#include <string>

#include "scripting/scripts.h"

namespace headrace::python {

// What one stage can import beyond the system's modules: `sdc`, the modules beside its script
// files, and the packages of its virtual environment. Every call needs the GIL.
class StageImports {
 public:
  StageImports(const Scripts& scripts, const std::string& stage);
  StageImports(const StageImports&) = delete;
  StageImports& operator=(const StageImports&) = delete;
  ~StageImports();

  // While it lives, `import` serves this stage.
  class Turn {
   public:
    Turn(const StageImports& imports, py::handle sdc);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

   private:
    py::handle finder_;
  };

  // The names of the modules that were found beside the scripts.
  py::object neighbours() const;

 private:
  py::object finder_;  // Null with no file and no environment, which spares loading imports.py.
};

}  // namespace headrace::python
