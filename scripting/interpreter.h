#pragma once

#include <pybind11/pybind11.h>

namespace headrace::python {

namespace py = pybind11;

// Starts the process's one interpreter, if it has not started yet.
void start_interpreter();

// The module made from prelude.py. Like all Python objects, it needs the GIL.
py::handle prelude();

// Runs the body of a type slot or C method: an exception becomes the Python error and `failure`.
template <typename Result, typename Body>
Result guarded(Result failure, Body body) noexcept {
  try {
    return body();
  } catch (py::error_already_set& error) {
    error.restore();
  } catch (const py::builtin_exception& error) {
    error.set_error();
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
  return failure;
}

// Owns the result of a C API call, or throws its error.
inline py::object checked(PyObject* result) {
  if (result == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(result);
}

}  // namespace headrace::python
