# What plugins are built against: headers, a CMake package and the template. They are laid out in
# the build folder as they are once installed, so `headrace plugin` works from either.

# The stage API is these headers and all that they include.
set(waiting
  record/date_pattern/date_pattern.h record/iso8601.h record/scalar.h record/text.h
  runtime/holding/packed_records.h runtime/holding/sorted_store.h runtime/log.h
  runtime/stage/format_settings.h runtime/stage/catalogue.h runtime/stage/field_selection.h
  runtime/stage/field_use.h runtime/stage/holder.h runtime/stage/record_changes.h)
set(api_headers "")
set(api_hashes "")
while(waiting)
  list(POP_FRONT waiting header)
  if(header IN_LIST api_headers)
    continue()
  endif()
  list(APPEND api_headers ${header})
  configure_file(${header} include/headrace/${header} COPYONLY)
  file(SHA256 ${PROJECT_SOURCE_DIR}/${header} hash)
  string(APPEND api_hashes ${hash})
  file(STRINGS ${header} included REGEX "^#include \"")
  list(TRANSFORM included REPLACE "^#include \"([^\"]+)\".*" "\\1")
  list(APPEND waiting ${included})
endwhile()

# Much of the API is inline, so any change to a header may break a plugin that was built before it.
string(SHA256 hash ${api_hashes})
string(SUBSTRING ${hash} 0 12 hash)
set(HEADRACE_API_VERSION ${PROJECT_VERSION}+${hash})
set_source_files_properties(runtime/plugins/stamp.cpp TARGET_DIRECTORY headrace_runtime PROPERTIES
  COMPILE_DEFINITIONS HEADRACE_API_VERSION="${HEADRACE_API_VERSION}")

include(CMakePackageConfigHelpers)
set(package ${PROJECT_BINARY_DIR}/share/cmake/Headrace)
configure_file(cmake/package/HeadraceConfig.cmake.in ${package}/HeadraceConfig.cmake @ONLY)
configure_file(cmake/package/stamp.cpp.in ${package}/stamp.cpp COPYONLY)
write_basic_package_version_file(${package}/HeadraceConfigVersion.cmake
  COMPATIBILITY SameMinorVersion)

file(GLOB template CONFIGURE_DEPENDS plugins/template/*)
foreach(file IN LISTS template)
  cmake_path(GET file FILENAME name)
  configure_file(${file} share/headrace/plugin-template/${name} COPYONLY)
endforeach()

# Never built here. It tells the linter how the examples and the template are compiled.
file(GLOB examples CONFIGURE_DEPENDS plugins/*/*.cpp)
add_library(headrace_plugin_examples OBJECT EXCLUDE_FROM_ALL ${examples})
target_link_libraries(headrace_plugin_examples PRIVATE headrace_runtime)
