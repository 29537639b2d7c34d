# One precompiled header serves every library; they must share its compile flags.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/precompiled.cpp CONTENT "")
add_library(headrace_precompiled OBJECT ${PROJECT_BINARY_DIR}/precompiled.cpp)
target_link_libraries(headrace_precompiled PUBLIC fmt::fmt nlohmann_json::nlohmann_json)
target_precompile_headers(headrace_precompiled PRIVATE
  <algorithm> <atomic> <chrono> <filesystem> <functional> <map> <memory> <mutex> <optional> <set>
  <span> <string> <thread> <vector> <fmt/format.h> <nlohmann/json.hpp>)

# headrace_unity(TARGET) compiles each folder's sources as one. The standard library's headers cost
# seconds in every unit, even precompiled. So names that are private to a file must be unique within
# its folder and namespace.
function(headrace_unity target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${HEADRACE_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER "${folder}" group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP "${group}")
  endforeach()
endfunction()

# headrace_library(NAME [OBJECT] [PUBLIC libs...] [PRIVATE libs...]) builds the current folder.
function(headrace_library name)
  cmake_parse_arguments(ARG "OBJECT" "" "PUBLIC;PRIVATE" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  if(ARG_OBJECT)
    add_library(${name} OBJECT ${sources})
  else()
    add_library(${name} STATIC ${sources})
  endif()
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC fmt::fmt ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
  target_precompile_headers(${name} REUSE_FROM headrace_precompiled)
  headrace_unity(${name})
endfunction()

# headrace_embed(TARGET FILE) lets TARGET include FILE's text as a string literal, from "FILE.inc".
function(headrace_embed target file)
  file(READ ${file} text)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/${file}.inc CONTENT "R\"embed(${text})embed\"\n")
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
