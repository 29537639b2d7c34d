#pragma once

#include <vector>

#include "scripting/interpreter.h"

// Python types whose behaviour is in C slots. Scripts cannot make instances of them.
namespace headrace::python {

template <typename Target>
PyType_Slot slot(int id, Target* target) {
  return {id, reinterpret_cast<void*>(target)};
}

template <typename Function>
PyCFunction as_method(Function* function) {
  return reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(function));
}

inline PyObject* make_type(const char* name, std::size_t size, std::vector<PyType_Slot> slots) {
  slots.push_back({});
  PyType_Spec spec{name, static_cast<int>(size), 0,
                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots.data()};
  return checked(PyType_FromSpec(&spec)).release().ptr();
}

// All its bytes are zero.
inline PyObject* make_instance(PyObject* type) {
  return checked(PyType_GenericAlloc(reinterpret_cast<PyTypeObject*>(type), 0)).release().ptr();
}

inline void free_instance(PyObject* object) {
  PyTypeObject* type = Py_TYPE(object);
  type->tp_free(object);
  Py_DECREF(type);
}

}  // namespace headrace::python
