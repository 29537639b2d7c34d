#pragma once

#include "record/value.h"
#include "scripting/interpreter.h"

namespace headrace::python {

// `record.value` for a record whose root is a map: a mutable mapping in which a field becomes a
// Python object only when it is read. It uses type slots, since pybind11's dispatch costs more
// than a whole field access should.
struct Fields {
  static PyObject* type();
  // Null if `object` is something else.
  static Fields* from(PyObject* object);
  static Fields* make();

  // `*current` is set to `index` whenever the script touches the fields.
  void attach(Value map, Memory& batch_memory, int index, int* current);
  // The map as it is now. Later changes do not reach it.
  Value snapshot(Memory& into, int depth);
  // Lets go of the batch. If the script still holds this, it goes on as a plain dict.
  void detach(bool still_held);

  PyObject base;
  Value root;
  Memory* memory;
  int snapshots;  // Since it was attached.
  int position;
  int* touched;
  // Lists and dicts that the script has read or stored, by name. It may change them at any time.
  PyObject* nested;
  // The script's spelling for each header name that it assigned to in another case.
  PyObject* respelled;
  PyObject* detached;
};

}  // namespace headrace::python
