headrace_library(headrace_cli PUBLIC headrace_daemon headrace_importer)

add_executable(headrace main.cpp)
target_link_libraries(headrace PRIVATE headrace_cli headrace_stages headrace_scripting CLI11::CLI11)
# Parsing arguments needs no speed, and optimising CLI11 would take half a minute.
set_source_files_properties(main.cpp PROPERTIES
  COMPILE_OPTIONS -O0 COMPILE_DEFINITIONS HEADRACE_VERSION="${PROJECT_VERSION}")
