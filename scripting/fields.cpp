#include "scripting/fields.h"

#include <absl/container/flat_hash_map.h>

#include <array>
#include <vector>

#include "scripting/convert.h"
#include "scripting/native_type.h"

namespace headrace::python {
namespace {

PyObject* fields_type = nullptr;

Fields& fields_of(PyObject* object) { return *reinterpret_cast<Fields*>(object); }

// A name that is written out in a script is interned, so its address can stand for it.
int slot_of(const Fields& self, PyObject* key) {
  constexpr std::size_t kMostNames = 4096;
  static auto& names = *new absl::flat_hash_map<PyObject*, FieldName>;
  *self.touched = self.position;
  const Shape& shape = *self.root.shape();
  if (const auto known = names.find(key); known != names.end()) return shape.find(known->second);
  if (!PyUnicode_Check(key)) return Shape::kAbsent;
  const std::string_view name = utf8_of(key);
  if (PyUnicode_CHECK_INTERNED(key) != 0 && names.size() < kMostNames) {
    names.emplace(Py_NewRef(key), FieldName(std::string(name)));
  }
  return shape.find(name);
}

py::object name_at(const Fields& self, std::size_t slot) {
  return to_python(Value::text(self.root.shape()->name(slot)));
}

py::dict dict_in(PyObject*& member) {
  if (member == nullptr) member = py::dict().release().ptr();
  return py::reinterpret_borrow<py::dict>(member);
}

py::object value_at(Fields& self, std::size_t slot) {
  const Value& value = self.root.items()[slot];
  if (!value.is_container()) return to_python(value);
  const py::dict nested = dict_in(self.nested);
  const py::object name = name_at(self, slot);
  if (!nested.contains(name)) nested[name] = to_python(value);
  return nested[name];
}

[[noreturn]] void throw_key_error(PyObject* key) {
  PyErr_SetObject(PyExc_KeyError, py::make_tuple(py::handle(key)).ptr());
  throw py::error_already_set();
}

void assign(Fields& self, PyObject* key, PyObject* object) {
  Memory& memory = *self.memory;
  const bool is_live = PyDict_Check(object) || PyList_Check(object);
  int slot = slot_of(self, key);
  const Value was = slot == Shape::kAbsent ? Value() : self.root.items()[slot];
  // A container in the map is only a sign to look in `nested`.
  const Value value = !is_live             ? from_python(object, &was, memory, 1)
                      : was.is_container() ? was
                                           : Value::list({}, memory);
  if (!PyUnicode_Check(object)) slot = slot_of(self, key);  // The script's own code may have run.
  const std::string_view name = utf8_of(key);
  if (slot == Shape::kAbsent) {
    slot = static_cast<int>(self.root.items().size());
    self.root.add_field(name, value, memory);
  } else {
    self.root.own_item(slot, memory) = value;
    if (self.root.shape()->name(slot) != name) dict_in(self.respelled)[name_at(self, slot)] = key;
  }
  if (is_live) {
    dict_in(self.nested)[name_at(self, slot)] = py::handle(object);
  } else if (self.nested != nullptr) {
    dict_in(self.nested).attr("pop")(name_at(self, slot), py::none());
  }
}

void remove(Fields& self, PyObject* key) {
  const int slot = slot_of(self, key);
  if (slot == Shape::kAbsent) throw_key_error(key);
  // `r['name'] = r['Name']; del r['Name']` is a rename, although both spellings mean one field.
  py::object new_name = py::none();
  if (self.respelled != nullptr)
    new_name = dict_in(self.respelled).attr("pop")(py::handle(key), py::none());
  const py::object value = new_name.is_none() ? py::none() : value_at(self, slot);
  if (self.nested != nullptr) dict_in(self.nested).attr("pop")(name_at(self, slot), py::none());
  self.root.remove_field(slot, *self.memory);
  if (!new_name.is_none()) assign(self, new_name.ptr(), value.ptr());
}

PyObject* get_item(PyObject* object, PyObject* key) {
  Fields& self = fields_of(object);
  if (self.detached != nullptr) return PyObject_GetItem(self.detached, key);
  return guarded<PyObject*>(nullptr, [&] {
    const int slot = slot_of(self, key);
    if (slot == Shape::kAbsent) throw_key_error(key);
    return value_at(self, slot).release().ptr();
  });
}

int set_item(PyObject* object, PyObject* key, PyObject* value) {
  Fields& self = fields_of(object);
  if (self.detached != nullptr) {
    return value != nullptr ? PyDict_SetItem(self.detached, key, value)
                            : PyDict_DelItem(self.detached, key);
  }
  return guarded(-1, [&] {
    value != nullptr ? assign(self, key, value) : remove(self, key);
    return 0;
  });
}

int contains(PyObject* object, PyObject* key) {
  Fields& self = fields_of(object);
  if (self.detached != nullptr) return PyDict_Contains(self.detached, key);
  return guarded(-1, [&] { return slot_of(self, key) != Shape::kAbsent ? 1 : 0; });
}

Py_ssize_t length(PyObject* object) {
  const Fields& self = fields_of(object);
  return self.detached != nullptr ? PyDict_Size(self.detached) : std::ssize(self.root.items());
}

// Over a copy of the names, so that a script may add and remove fields as it goes.
PyObject* iterate(PyObject* object) {
  Fields& self = fields_of(object);
  if (self.detached != nullptr) return PyObject_GetIter(self.detached);
  return guarded<PyObject*>(nullptr, [&] {
    *self.touched = self.position;
    py::list names;
    for (std::size_t slot = 0; slot < self.root.items().size(); ++slot)
      names.append(name_at(self, slot));
    return PyObject_GetIter(names.ptr());
  });
}

PyObject* get(PyObject* object, PyObject* const* arguments, Py_ssize_t count) {
  if (count < 1 || count > 2) return PyErr_Format(PyExc_TypeError, "get takes 1 or 2 arguments");
  const int found = contains(object, arguments[0]);
  if (found != 0) return found < 0 ? nullptr : get_item(object, arguments[0]);
  return Py_NewRef(count == 2 ? arguments[1] : Py_None);
}

// So that `isinstance(record.value, dict)` holds, as scripts that walk a record expect.
PyObject* get_class(PyObject* /*object*/, void* /*closure*/) { return Py_NewRef(&PyDict_Type); }

void deallocate_fields(PyObject* object) {
  Fields& self = fields_of(object);
  self.detach(false);
  Py_CLEAR(self.detached);
  free_instance(object);
}

}  // namespace

PyObject* Fields::type() {
  static std::array<PyMethodDef, 2> methods{{{"get", as_method(get), METH_FASTCALL, nullptr}}};
  static std::array<PyGetSetDef, 2> properties{{{"__class__", get_class}}};
  if (fields_type == nullptr) {
    fields_type =
        make_type("headrace.Fields", sizeof(Fields),
                  {slot(Py_mp_subscript, get_item), slot(Py_mp_ass_subscript, set_item),
                   slot(Py_mp_length, length), slot(Py_sq_contains, contains),
                   slot(Py_tp_iter, iterate), slot(Py_tp_dealloc, deallocate_fields),
                   slot(Py_tp_methods, methods.data()), slot(Py_tp_getset, properties.data())});
  }
  return fields_type;
}

Fields* Fields::from(PyObject* object) {
  return reinterpret_cast<PyObject*>(Py_TYPE(object)) == fields_type ? &fields_of(object) : nullptr;
}

Fields* Fields::make() { return &fields_of(make_instance(fields_type)); }

void Fields::attach(Value map, Memory& batch_memory, int index, int* current) {
  root = map;
  memory = &batch_memory;
  snapshots = 0;
  position = index;
  touched = current;
}

Value Fields::snapshot(Memory& into, int depth) {
  if (detached != nullptr) return from_python(detached, nullptr, into, depth);
  ++snapshots;
  Value result = root.share();
  if (nested != nullptr) {
    for (const auto& [name, object] : py::dict(dict_in(nested).attr("copy")())) {
      const int slot = result.shape()->find(utf8_of(name));
      const Value value = from_python(object, &result.items()[slot], into, depth + 1);
      result.own_item(slot, into) = value;
    }
  }
  if (depth > 0 && depth + result.depth() > kMaxDepth)
    throw py::value_error("the value nests too deep");
  return result;
}

void Fields::detach(bool still_held) {
  if (still_held && detached == nullptr) {
    // Set first: whatever fails below, this must never point into the batch again.
    const py::dict plain = dict_in(detached);
    for (std::size_t slot = 0; slot < root.items().size(); ++slot) {
      plain[name_at(*this, slot)] = value_at(*this, slot);
    }
  }
  Py_CLEAR(nested);
  Py_CLEAR(respelled);
}

}  // namespace headrace::python
