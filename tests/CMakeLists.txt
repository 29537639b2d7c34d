find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/tests/ui/")

add_executable(headrace-tests ${sources})
add_dependencies(headrace-tests headrace)
target_link_libraries(headrace-tests PRIVATE
  headrace_cli headrace_stages headrace_scripting
  GTest::gmock GTest::gmock_main rapidcheck
  nlohmann_json::nlohmann_json PkgConfig::hwy PkgConfig::re2 SQLite::SQLite3)
target_compile_definitions(headrace-tests PRIVATE
  HEADRACE_SOURCE_DIR="${PROJECT_SOURCE_DIR}" HEADRACE_BINARY="$<TARGET_FILE:headrace>")
# The work is in the libraries, and optimising assertions would triple the build time.
target_compile_options(headrace-tests PRIVATE -O0)
target_precompile_headers(headrace-tests PRIVATE
  <chrono> <filesystem> <random> <thread> <fmt/format.h> <gmock/gmock.h> <gtest/gtest.h>
  <nlohmann/json.hpp> <rapidcheck.h>)

gtest_discover_tests(headrace-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
  PROPERTIES TIMEOUT 300 ENVIRONMENT "RC_PARAMS=seed=1")

if(HEADRACE_CANVAS)
  add_subdirectory(ui)
endif()
