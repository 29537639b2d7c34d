#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "expr/expression.h"
#include "runtime/settings/settings.h"
#include "scripting/interpreter.h"

namespace headrace::python {

// Its members are null where the stage has no such script.
struct Script {
  explicit operator bool() const { return static_cast<bool>(code); }

  py::object code;
  py::object source;
  py::object file;  // Its path, if it has one.
};

// The settings of a `python` stage.
struct Scripts {
  Script main;
  Script init;
  Script destroy;
  bool record_mode = false;
  std::vector<std::pair<std::string, std::string>> user_params;
  std::filesystem::path venv;
  std::chrono::milliseconds time_limit{};

  std::vector<std::filesystem::path> folders;  // Of the script files.
  std::string code_in_files;
  bool need_one_thread = false;
  // What a record's `stageCreator` and `stagesPath` are, once the stages are linked.
  Expression creator;
  Expression path;
};

// Compiles the scripts, and runs none of them.
Scripts read_scripts(Settings& settings);

// As Python's `os` functions take it, whatever its bytes.
py::object path_to_python(const std::filesystem::path& path);

}  // namespace headrace::python
