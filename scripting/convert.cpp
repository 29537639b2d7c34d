#include "scripting/convert.h"

#include <fmt/format.h>

#include <cmath>
#include <vector>

#include "record/scalar.h"
#include "scripting/fields.h"

namespace headrace::python {
namespace {

py::object text_to_python(std::string_view text) {
  return checked(PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), nullptr));
}

Value from_dict(py::handle object, const Value* was, Memory& memory, int depth) {
  std::vector<py::str> keys;
  std::vector<std::string_view> names;
  std::vector<Value> values;
  // A snapshot in the mapping's own order, since converting a value may run code that changes it.
  for (const py::handle item : checked(PyMapping_Items(object.ptr()))) {
    const std::string_view name = utf8_of(keys.emplace_back(py::object(item[py::int_(0)])));
    names.push_back(name);
    values.push_back(from_python(py::object(item[py::int_(1)]),
                                 was != nullptr ? was->field(name) : nullptr, memory, depth + 1));
  }
  return Value::map(names, values, memory);
}

Value from_list(py::handle object, const Value* was, Memory& memory, int depth) {
  const std::span<const Value> before =
      was != nullptr && was->is_list() ? was->items() : std::span<const Value>();
  std::vector<Value> items;
  for (const py::handle item : object) {
    const Value* same_place = items.size() < before.size() ? &before[items.size()] : nullptr;
    items.push_back(from_python(item, same_place, memory, depth + 1));
  }
  return Value::list(items, memory);
}

Value from_int(py::handle object, Memory& memory) {
  int overflow = 0;
  const long long whole = PyLong_AsLongLongAndOverflow(object.ptr(), &overflow);
  if (overflow == 0) return Value::integer(whole);
  return Value::decimal(memory.arena.copy(utf8_of(checked(PyNumber_ToBase(object.ptr(), 10)))));
}

py::object double_to_python(const Value& value) {
  constexpr std::size_t kAlwaysExactLength = 16;
  const double number = value.as_double();
  if (!value.has_digits() ||
      (value.as_text().size() <= kAlwaysExactLength && std::isfinite(number)) ||
      fmt::to_string(number) == value.as_text()) {
    return py::float_(number);
  }
  return prelude().attr("to_long_float")(text_to_python(value.as_text()));
}

Value from_float(py::handle object, const Value* was, Memory& memory) {
  if (!PyFloat_CheckExact(object.ptr()) && py::isinstance(object, prelude().attr("LongFloat"))) {
    const py::object digits = object.attr("digits");
    if (const auto number = parse_number(memory.arena.copy(utf8_of(digits)))) return *number;
  }
  const double number = PyFloat_AS_DOUBLE(object.ptr());
  if (was != nullptr && was->type() == Type::Double && was->as_double() == number) return *was;
  if (!std::isfinite(number)) throw py::value_error(fmt::format("a field cannot hold {}", number));
  return Value::real(number);
}

}  // namespace

std::string_view utf8_of(py::handle text) {
  PyObject* object = text.ptr();
  if (!PyUnicode_Check(object)) {
    throw py::type_error(fmt::format("a name must be a str, not {}", Py_TYPE(object)->tp_name));
  }
  Py_ssize_t size = 0;
  const char* data = PyUnicode_AsUTF8AndSize(object, &size);
  if (data == nullptr) throw py::error_already_set();
  return {data, static_cast<std::size_t>(size)};
}

std::string message_of(py::handle object) {
  return py::bytes(checked(PyUnicode_AsEncodedString(py::str(object).ptr(), "utf-8", "replace")));
}

py::object to_python(const Value& value) {
  if (value.is_text()) return text_to_python(value.as_text());
  switch (value.type()) {
    case Type::Boolean:
      return py::bool_(value.as_boolean());
    case Type::Integer:
      return py::int_(value.as_integer());
    case Type::Double:
      return double_to_python(value);
    case Type::Decimal:
      return prelude().attr("to_decimal")(text_to_python(value.as_text()));
    case Type::Datetime:
      return prelude().attr("to_datetime")(value.as_microseconds());
    case Type::Bytes:
      return py::bytes(value.as_text().data(), value.as_text().size());
    case Type::List: {
      py::list list;
      for (const Value& item : value.items()) list.append(to_python(item));
      return list;
    }
    case Type::Map: {
      py::dict dict;
      for (std::size_t slot = 0; slot < value.items().size(); ++slot) {
        dict[text_to_python(value.shape()->name(slot))] = to_python(value.items()[slot]);
      }
      return dict;
    }
    default:
      return py::none();
  }
}

Value from_python(py::handle object, const Value* was, Memory& memory, int depth) {
  PyObject* raw = object.ptr();
  if (PyUnicode_Check(raw)) {
    const std::string_view text = utf8_of(object);
    const bool is_same = was != nullptr && was->is_text() && was->as_text() == text;
    return is_same ? *was : Value::text(memory.arena.copy(text));
  }
  if (object.is_none()) return {};
  if (PyBool_Check(raw)) return Value::boolean(raw == Py_True);
  if (PyLong_Check(raw)) return from_int(object, memory);
  if (PyFloat_Check(raw)) return from_float(object, was, memory);
  if (PyBytes_Check(raw)) {
    return Value::bytes(
        memory.arena.copy(std::string_view(py::reinterpret_borrow<py::bytes>(object))));
  }
  if (depth >= kMaxDepth) {
    throw py::value_error(
        fmt::format("the value nests more than {} deep, or holds itself", kMaxDepth));
  }
  if (Fields* fields = Fields::from(raw)) return fields->snapshot(memory, depth);
  if (PyDict_Check(raw)) return from_dict(object, was, memory, depth);
  if (PyList_Check(raw) || PyTuple_Check(raw)) return from_list(object, was, memory, depth);

  const py::tuple simple = prelude().attr("simplify")(object);
  const py::object content = simple[1];
  const auto kind = simple[0].cast<std::string>();
  if (kind == "datetime") return Value::datetime(content.cast<std::int64_t>());
  if (kind == "decimal") return Value::decimal(memory.arena.copy(utf8_of(content)));
  return from_python(content, was, memory, depth);
}

}  // namespace headrace::python
