#pragma once

#include <pybind11/pybind11.h>

#include <mutex>
#include <string_view>
#include <utility>

namespace headrace::python {

namespace py = pybind11;

// Starts the process's one interpreter, if it has not started yet.
void start_interpreter();

// The modules made from the .py files of these names. Like all Python objects, they need the GIL.
py::handle prelude();
py::handle bindings();
py::handle imports();
py::handle sources();

// Gives every dict those of `has_key`, `iteritems` and the like that `script` mentions. No others,
// since some packages take them as a sign of Python 2.
void allow_python2_dict_methods(std::string_view script);

// Stages take turns, because the open batch, `sys.stdout` and `sys.modules` serve one at a time.
// The GIL is not enough: Python hands it over in the middle of a script.
std::mutex& turn_mutex();

// Runs `body` with the GIL. A Python error must not leave with it, since it holds Python objects.
template <typename Body>
void with_python(Body body) {
  const std::scoped_lock turn(turn_mutex());
  py::gil_scoped_acquire gil;
  // Keeps this thread's Python state, which would else be made anew for every batch.
  if (thread_local bool kept = false; !std::exchange(kept, true)) gil.inc_ref();
  try {
    body();
  } catch (const py::error_already_set& error) {
    throw std::runtime_error(error.what());
  }
}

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
