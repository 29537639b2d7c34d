find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/tests/ui/")

add_executable(headrace-tests ${sources})
headrace_unity(headrace-tests)
add_dependencies(headrace-tests headrace)
target_link_libraries(headrace-tests PRIVATE
  headrace_cli headrace_stages headrace_scripting
  GTest::gmock GTest::gmock_main rapidcheck
  nlohmann_json::nlohmann_json PkgConfig::hwy PkgConfig::re2 SQLite::SQLite3
  PkgConfig::rdkafka PostgreSQL::PostgreSQL)
target_compile_definitions(headrace-tests PRIVATE
  HEADRACE_SOURCE_DIR="${PROJECT_SOURCE_DIR}" HEADRACE_BINARY="$<TARGET_FILE:headrace>")
# The work is in the libraries, and optimising assertions would triple the build time.
target_compile_options(headrace-tests PRIVATE -O0)
target_precompile_headers(headrace-tests PRIVATE
  <chrono> <filesystem> <random> <thread> <fmt/format.h> <gmock/gmock.h> <gtest/gtest.h>
  <nlohmann/json.hpp> <rapidcheck.h>)

if(HEADRACE_SANITIZE MATCHES "thread")
  target_sources(headrace PRIVATE support/c11_threads.cpp)
endif()

# The first case that needs a server starts it for all. Their folders are not in the build folder,
# which PostgreSQL's own user may be unable to reach.
string(MD5 build_id ${PROJECT_BINARY_DIR})
set(servers /tmp/headrace-tests-${build_id}-)
foreach(server kafka postgres)
  add_test(NAME remove-${server}
    COMMAND ${PROJECT_SOURCE_DIR}/scripts/${server} remove ${servers}${server})
  set_tests_properties(remove-${server} PROPERTIES FIXTURES_CLEANUP servers)
endforeach()

gtest_discover_tests(headrace-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
  PROPERTIES TIMEOUT 300 ENVIRONMENT "RC_PARAMS=seed=1" FIXTURES_REQUIRED servers
  ENVIRONMENT_MODIFICATION HEADRACE_TEST_SERVERS=set:${servers})

# A plugin is built without the sanitizers, so it would not fit a program that has them.
if(NOT HEADRACE_SANITIZE)
  add_test(NAME Plugins.OutsideTheTree
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/plugins/outside-the-tree ${PROJECT_BINARY_DIR})
  set_tests_properties(Plugins.OutsideTheTree PROPERTIES TIMEOUT 300)
endif()

if(HEADRACE_CANVAS)
  add_subdirectory(ui)
endif()
