# What `cmake --install` puts where, in three components. Each is also a Debian package.
# The programs find their files from bin/.., so only the prefix can be chosen.
include(cmake/compiler_runtime.cmake)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
headrace_install_program(headrace)
headrace_install_compiler_runtime()
install(FILES LICENSE NOTICES.md README.md CHANGELOG.md DESTINATION share/doc/headrace)
install(DIRECTORY docs DESTINATION share/doc/headrace)
set(without_results PATTERN out EXCLUDE PATTERN .headrace EXCLUDE PATTERN build EXCLUDE)
install(CODE "set(without_results ${without_results})" SCRIPT cmake/linked_files.cmake)
install(DIRECTORY pipelines/ DESTINATION share/headrace/examples ${without_results})
install(FILES packaging/headrace.service DESTINATION lib/systemd/system)
install(FILES packaging/headrace.sysusers DESTINATION lib/sysusers.d RENAME headrace.conf)

# The program writes these itself, so they cannot go stale.
install(CODE "
  execute_process(COMMAND \"$<TARGET_FILE:headrace>\" man-page COMMAND gzip -9n
    OUTPUT_FILE \"${PROJECT_BINARY_DIR}/headrace.1.gz\" COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND \"$<TARGET_FILE:headrace>\" bash-completion
    OUTPUT_FILE \"${PROJECT_BINARY_DIR}/headrace.bash\" COMMAND_ERROR_IS_FATAL ANY)")
install(FILES ${PROJECT_BINARY_DIR}/headrace.1.gz DESTINATION share/man/man1)
install(FILES ${PROJECT_BINARY_DIR}/headrace.bash DESTINATION share/bash-completion/completions
  RENAME headrace)

# headrace_install_licences(PACKAGE...) ships the terms of libraries whose code is in the program.
function(headrace_install_licences)
  foreach(package IN LISTS ARGN)
    file(REAL_PATH /usr/share/doc/${package}/copyright terms)
    install(FILES ${terms} DESTINATION share/doc/headrace/licences RENAME ${package} OPTIONAL)
  endforeach()
endfunction()
set(python python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR})
headrace_install_licences(
  libcli11-dev libfast-float-dev lib${python}-dev nlohmann-json3-dev pybind11-dev)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME dev)
foreach(header IN LISTS api_headers)
  cmake_path(GET header PARENT_PATH folder)
  install(FILES ${PROJECT_BINARY_DIR}/include/headrace/${header}
    DESTINATION include/headrace/${folder})
endforeach()
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/cmake/Headrace DESTINATION share/cmake)
install(DIRECTORY plugins/template/ DESTINATION share/headrace/plugin-template ${without_results})
install(DIRECTORY plugins/access_log plugins/shortest_first
  DESTINATION share/headrace/plugin-examples ${without_results})

if(HEADRACE_CANVAS)
  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME canvas)
  headrace_install_program(headrace-canvas)
  install(FILES packaging/headrace-canvas.desktop DESTINATION share/applications)
  install(FILES packaging/headrace-canvas.svg DESTINATION share/icons/hicolor/scalable/apps)
endif()
