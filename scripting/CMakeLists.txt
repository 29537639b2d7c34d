headrace_library(headrace_scripting OBJECT PUBLIC headrace_runtime Python::Python pybind11::headers)
set_target_properties(headrace_scripting PROPERTIES CXX_VISIBILITY_PRESET hidden)  # As pybind11 is.
target_link_libraries(headrace_scripting PUBLIC EXPAT::EXPAT ZLIB::ZLIB)
# The static Python is not position-independent, and its extension modules look for it in the program.
target_link_options(headrace_scripting INTERFACE
  -no-pie LINKER:--export-dynamic-symbol=Py* LINKER:--export-dynamic-symbol=_Py*)
foreach(module prelude bindings imports sources)
  headrace_embed(headrace_scripting ${module}.py)
endforeach()
set_source_files_properties(interpreter.cpp PROPERTIES
  COMPILE_DEFINITIONS HEADRACE_PYTHON="${Python_EXECUTABLE}")
