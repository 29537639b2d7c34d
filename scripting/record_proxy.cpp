#include "scripting/record_proxy.h"

#include <fmt/format.h>
#include <structmember.h>

#include <array>

#include "record/field_path.h"
#include "record/text.h"
#include "scripting/convert.h"
#include "scripting/native_type.h"

namespace headrace::python {
namespace {

PyObject* record_type = nullptr;

RecordProxy& self_of(PyObject* object) { return *reinterpret_cast<RecordProxy*>(object); }

// A file's name need not be UTF-8.
py::object text_of(std::string_view text) { return to_python(Value::text(text::make_valid(text))); }

py::handle attributes_of(RecordProxy& self) {
  if (self.attributes == nullptr) {
    py::dict all;
    for (const Attribute& attribute : distinct_attributes(self.record->attributes)) {
      all[text_of(attribute.name)] = text_of(attribute.value);
    }
    if (const auto offset = self.batch->attribute(*self.record, "offset"))
      all["offset"] = text_of(*offset);
    self.attributes = all.release().ptr();
  }
  return self.attributes;
}

py::handle id_of(RecordProxy& self) {
  if (self.id == nullptr) {
    self.id = text_of(fmt::format("{}::{}", self.batch->name_of(self.record->source),
                                  self.batch->offset_of(self.record->source)))
                  .release()
                  .ptr();
  }
  return self.id;
}

template <py::handle (*Get)(RecordProxy&)>
PyObject* getter(PyObject* object, void* /*closure*/) {
  return guarded<PyObject*>(nullptr, [&] { return Get(self_of(object)).inc_ref().ptr(); });
}

PyObject* represent(PyObject* object) {
  const PyObject* value = self_of(object).value;
  return PyUnicode_FromFormat("Record(%R)", value != nullptr ? value : Py_None);
}

// For `copy`, and for a record that is kept in `state`.
PyObject* reduce(PyObject* object, PyObject* /*unused*/) {
  return guarded<PyObject*>(nullptr, [&] {
    RecordProxy& self = self_of(object);
    const auto parts =
        py::make_tuple(id_of(self), py::handle(object).attr("value"), attributes_of(self));
    return py::make_tuple(prelude().attr("restore_record"), parts).release().ptr();
  });
}

int set_attributes(PyObject* object, PyObject* attributes, void* /*closure*/) {
  if (attributes == nullptr || !PyDict_Check(attributes)) {
    PyErr_SetString(PyExc_TypeError, "a record's attributes are a dict");
    return -1;
  }
  Py_XSETREF(self_of(object).attributes, Py_NewRef(attributes));
  return 0;
}

void deallocate(PyObject* object) {
  self_of(object).detach(false);
  free_instance(object);
}

}  // namespace

py::handle RecordProxy::make_type() {
  // As a plain member, `value` is read by one specialised instruction.
  static std::array<PyMemberDef, 2> members{{{"value", T_OBJECT_EX, offsetof(RecordProxy, value)}}};
  static std::array<PyGetSetDef, 3> properties{
      {{"attributes", getter<attributes_of>, set_attributes}, {"sourceId", getter<id_of>}}};
  static std::array<PyMethodDef, 2> methods{{{"__reduce__", reduce, METH_NOARGS}}};
  record_type =
      python::make_type("headrace.Record", sizeof(RecordProxy),
                        {slot(Py_tp_members, members.data()), slot(Py_tp_getset, properties.data()),
                         slot(Py_tp_methods, methods.data()), slot(Py_tp_repr, represent),
                         slot(Py_tp_dealloc, deallocate)});
  prelude().attr("make_record") = py::cpp_function(&RecordProxy::make_free);
  return record_type;
}

RecordProxy* RecordProxy::from(PyObject* object) {
  return reinterpret_cast<PyObject*>(Py_TYPE(object)) == record_type ? &self_of(object) : nullptr;
}

RecordProxy& RecordProxy::require(PyObject* object) {
  RecordProxy* proxy = from(object);
  if (proxy == nullptr || proxy->value == nullptr) [[unlikely]] {
    throw py::type_error(
        fmt::format("expected a record with a value, not {}; `sdc.createRecord` makes one",
                    Py_TYPE(object)->tp_name));
  }
  return *proxy;
}

RecordProxy* RecordProxy::make() { return &self_of(make_instance(record_type)); }

py::object RecordProxy::make_free(py::object id, py::object value, py::object attributes) {
  RecordProxy* made = make();
  made->id = id.release().ptr();
  made->value = value.release().ptr();
  made->attributes = attributes.release().ptr();
  return py::reinterpret_steal<py::object>(&made->base);
}

void RecordProxy::detach(bool still_held) {
  if (still_held) {
    attributes_of(*this);
    id_of(*this);
  } else {
    Py_CLEAR(value);
    Py_CLEAR(attributes);
    Py_CLEAR(id);
  }
  batch = nullptr;
  record = nullptr;
}

py::object RecordProxy::field_at(py::handle record, const std::string& path) {
  Memory memory;
  const Value root =
      from_python(py::reinterpret_borrow<py::object>(require(record.ptr()).value), nullptr, memory);
  const Value* field = FieldPath::parse(path).find(root);
  return field != nullptr ? to_python(*field) : py::none();
}

const Attribute* RecordProxy::attributes_in(Arena& arena) const {
  if (attributes == nullptr) return record->attributes;
  const Attribute* list = nullptr;
  for (const auto& [name, text] : py::dict(py::handle(attributes).attr("copy")())) {
    list = with_attribute(list, message_of(name), message_of(text), arena);
  }
  return list;
}

}  // namespace headrace::python
