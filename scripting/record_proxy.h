#pragma once

#include <string>

#include "record/batch.h"
#include "scripting/interpreter.h"

namespace headrace::python {

// A record in a script: `value`, `attributes` and `sourceId`.
struct RecordProxy {
  static py::handle make_type();
  // Null if `object` is something else.
  static RecordProxy* from(PyObject* object);
  // Throws unless `object` is a record with a value.
  static RecordProxy& require(PyObject* object);
  static RecordProxy* make();
  // One that belongs to no batch, for `createRecord` and for unpickling.
  static py::object make_free(py::object id, py::object value, py::object attributes);
  // `getFieldNull`: a copy of the field, or None.
  static py::object field_at(py::handle record, const std::string& path);

  // Lets go of the batch. If the script still holds this, it keeps its attributes and id.
  void detach(bool still_held);
  // The attributes as the script left them.
  const Attribute* attributes_in(Arena& arena) const;

  PyObject base;
  PyObject* value;
  // Made when first asked for.
  PyObject* attributes;
  PyObject* id;
  // While it belongs to a batch.
  Batch* batch;
  const Record* record;
  int index;
};

}  // namespace headrace::python
