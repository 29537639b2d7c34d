#include "scripting/interpreter.h"

#include <pybind11/eval.h>

#include <csignal>
#include <mutex>

#include "scripting/fields.h"
#include "scripting/script_batch.h"
#include "scripting/watchdog.h"

namespace headrace::python {
namespace {

constexpr const char* kPrelude =
#include "prelude.py.inc"
    ;

PyObject* prelude_module = nullptr;

void check(const PyStatus& status) {
  if (PyStatus_Exception(status) != 0) {
    throw std::runtime_error(std::string("Python cannot start: ") + status.err_msg);
  }
}

void initialize() {
  PyPreConfig early;
  PyPreConfig_InitPythonConfig(&early);
  early.configure_locale = 0;
  early.utf8_mode = 1;
#ifdef __SANITIZE_ADDRESS__
  early.allocator = PYMEM_ALLOCATOR_MALLOC;  // LeakSanitizer cannot see into Python's own pools.
#endif
  check(Py_PreInitialize(&early));

  PyConfig config;
  PyConfig_InitPythonConfig(&config);
  config.install_signal_handlers = 0;
  config.write_bytecode = 0;
  // Else the order of a set, and with it a script's output, would differ from run to run.
  config.use_hash_seed = 1;
  config.hash_seed = 0;
  check(PyConfig_SetBytesString(&config, &config.program_name, HEADRACE_PYTHON));
  check(Py_InitializeFromConfig(&config));
  PyConfig_Clear(&config);
}

void load_prelude() {
  prelude_module = Py_NewRef(PyImport_AddModule("headrace"));
  const py::dict names = prelude().attr("__dict__");
  names["__builtins__"] = py::module_::import("builtins");
  // Importing Python's signal module takes over Ctrl-C.
  struct sigaction ours{};
  ::sigaction(SIGINT, nullptr, &ours);
  py::exec(kPrelude, names);
  ::sigaction(SIGINT, &ours, nullptr);

  prelude().attr("set_up")(py::handle(Fields::type()), ScriptBatch::make_types(),
                           py::cpp_function(&Watchdog::has_struck));
  // Built-in types refuse new attributes from Python code.
  auto* exception = reinterpret_cast<PyTypeObject*>(PyExc_BaseException);
  py::handle(exception->tp_dict)["message"] = prelude().attr("Message")();
  PyType_Modified(exception);
}

}  // namespace

void start_interpreter() {
  static std::once_flag started;
  std::call_once(started, [] {
    initialize();
    load_prelude();
    PyEval_SaveThread();
  });
}

py::handle prelude() { return prelude_module; }

}  // namespace headrace::python
