headrace_library(headrace_scripting OBJECT PUBLIC headrace_runtime Python::Python pybind11::headers)
set_target_properties(headrace_scripting PROPERTIES CXX_VISIBILITY_PRESET hidden)  # As pybind11 is.
headrace_embed(headrace_scripting prelude.py)
set_source_files_properties(interpreter.cpp PROPERTIES
  COMPILE_DEFINITIONS HEADRACE_PYTHON="${Python_EXECUTABLE}")
