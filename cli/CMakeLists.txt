headrace_library(headrace_cli PUBLIC headrace_daemon headrace_importer)

add_executable(headrace main.cpp)
target_link_libraries(headrace PRIVATE headrace_cli headrace_stages headrace_scripting CLI11::CLI11)
# Parsing arguments needs no speed, and optimising CLI11 would take half a minute. With -O0 the
# standard library would turn its assertions on, and put the compiler's paths in the program.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0
  COMPILE_DEFINITIONS "_GLIBCXX_NO_ASSERTIONS;HEADRACE_VERSION=\"${PROJECT_VERSION}\"")

# Plugins call into the program, also for what it does not use itself.
target_link_options(headrace PRIVATE LINKER:--export-dynamic-symbol=_Z*8headrace*)
foreach(library record expr formats runtime)
  set_property(TARGET headrace PROPERTY LINK_LIBRARY_OVERRIDE_headrace_${library} WHOLE_ARCHIVE)
endforeach()
