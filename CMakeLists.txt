cmake_minimum_required(VERSION 4.4)
project(Headrace VERSION 0.1.0 LANGUAGES C CXX)

option(HEADRACE_TESTS "Build the tests" ON)
option(HEADRACE_CANVAS "Build the canvas, which needs Qt" ON)
option(HEADRACE_FUZZ "Build only the parsers and their fuzzer, which needs Clang" OFF)
set(HEADRACE_SANITIZE "" CACHE STRING "Value for -fsanitize=")

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/library.cmake)

# Each folder depends only on those before it.
add_subdirectory(record)
add_subdirectory(expr)
add_subdirectory(formats)
add_subdirectory(fuzz EXCLUDE_FROM_ALL)  # In every preset, so that the linter knows its sources.
if(HEADRACE_FUZZ)
  return()
endif()
add_subdirectory(runtime)
add_subdirectory(database)
add_subdirectory(importer)
add_subdirectory(stages)
add_subdirectory(scripting)
add_subdirectory(daemon)
add_subdirectory(cli)
if(HEADRACE_CANVAS)
  add_subdirectory(ui)
endif()

include(cmake/plugin_api.cmake)
include(cmake/install.cmake)
include(cmake/packages.cmake)

if(HEADRACE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
