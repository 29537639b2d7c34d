#include "scripting/interpreter.h"

#include <pybind11/eval.h>

#include <csignal>
#include <mutex>

#include "scripting/fields.h"
#include "scripting/record_proxy.h"
#include "scripting/script_batch.h"
#include "scripting/watchdog.h"

namespace headrace::python {
namespace {

constexpr const char* kPrelude =
#include "prelude.py.inc"
    ;
constexpr const char* kBindings =
#include "bindings.py.inc"
    ;
constexpr const char* kImports =
#include "imports.py.inc"
    ;
constexpr const char* kSources =
#include "sources.py.inc"
    ;

py::handle load_module(const char* name, const char* text) {
  const py::handle module = Py_NewRef(PyImport_AddModule(name));
  const py::dict names = module.attr("__dict__");
  names["__builtins__"] = py::module_::import("builtins");
  py::exec(text, names);
  return module;
}

// Built-in types refuse new attributes from Python code.
void extend(PyTypeObject* type, py::handle name, py::handle value) {
  py::handle(type->tp_dict)[name] = value;
  PyType_Modified(type);
}

py::handle prelude_module;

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
  // Importing Python's signal module takes over Ctrl-C.
  struct sigaction ours{};
  ::sigaction(SIGINT, nullptr, &ours);
  prelude_module = load_module("headrace", kPrelude);
  ::sigaction(SIGINT, &ours, nullptr);

  prelude().attr("set_up")(py::handle(Fields::type()), RecordProxy::make_type(),
                           ScriptBatch::make_types(), py::cpp_function(&Watchdog::has_struck));
  extend(reinterpret_cast<PyTypeObject*>(PyExc_BaseException), py::str("message"),
         prelude().attr("Message")());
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

std::mutex& turn_mutex() {
  static std::mutex mutex;
  return mutex;
}

py::handle prelude() { return prelude_module; }

py::handle bindings() {
  static const py::handle module = load_module("headrace_bindings", kBindings);
  return module;
}

py::handle imports() {
  static const py::handle module = load_module("headrace_imports", kImports);
  return module;
}

py::handle sources() {
  static const py::handle module = load_module("headrace_sources", kSources);
  return module;
}

void allow_python2_dict_methods(std::string_view script) {
  for (const auto& [name, method] : py::dict(prelude().attr("PYTHON2_DICT_METHODS"))) {
    if (script.contains(name.cast<std::string>())) extend(&PyDict_Type, name, method);
  }
}

}  // namespace headrace::python
