#include "scripting/stage_imports.h"

#include <fmt/format.h>

#include "scripting/convert.h"

namespace headrace::python {
namespace {

// For a destructor.
void call_quietly(py::handle finder, const char* method) noexcept {
  if (!finder) return;
  PyObject* result = PyObject_CallMethod(finder.ptr(), method, nullptr);
  if (result == nullptr) PyErr_WriteUnraisable(finder.ptr());
  Py_XDECREF(result);
}

}  // namespace

StageImports::StageImports(const Scripts& scripts, const std::string& stage) {
  if (scripts.folders.empty() && scripts.venv.empty()) return;
  py::list folders;
  for (const std::filesystem::path& folder : scripts.folders)
    folders.append(path_to_python(folder));
  try {
    finder_ = imports().attr("Imports")(folders, path_to_python(scripts.venv));
  } catch (const py::error_already_set& error) {
    throw std::runtime_error(fmt::format("{}: {}", stage, message_of(error.value())));
  }
}

StageImports::~StageImports() { call_quietly(finder_, "close"); }

StageImports::Turn::Turn(const StageImports& imports, py::handle sdc) : finder_(imports.finder_) {
  const py::handle modules = PyImport_GetModuleDict();
  modules["sdc"] = sdc;
  if (finder_) finder_.attr("enter")();
}

StageImports::Turn::~Turn() { call_quietly(finder_, "leave"); }

py::object StageImports::neighbours() const {
  if (!finder_) return py::set();
  return finder_.attr("neighbours");
}

}  // namespace headrace::python
