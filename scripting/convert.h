#pragma once

#include "record/value.h"
#include "scripting/interpreter.h"

namespace headrace::python {

// Lists and maps become real lists and dicts.
py::object to_python(const Value& value);

// `was` is the value that stood in this place, or null. What equals it keeps its digits and marks.
Value from_python(py::handle object, const Value* was, Memory& memory, int depth = 0);

// Valid while `text` lives. Throws unless it is a `str` that UTF-8 can hold.
std::string_view utf8_of(py::handle text);
// Any object as text for a message; never throws for what it holds.
std::string message_of(py::handle object);

}  // namespace headrace::python
