# The programs need their compiler's C++ runtime, which is newer than Debian's. An installation has
# its own copy in lib/headrace, which plugins and Debian's C++ libraries then share with them.

# headrace_install_program(TARGET) installs a program that looks there first.
function(headrace_install_program target)
  # Already when linked. To change it at install time, CMake would pad the built program's path with
  # empty entries, and those make it load libraries from the current folder.
  set_target_properties(${target} PROPERTIES
    INSTALL_RPATH "$ORIGIN/../lib/headrace" BUILD_WITH_INSTALL_RPATH ON)
  target_link_options(${target} PRIVATE LINKER:--enable-new-dtags)
  install(TARGETS ${target} DESTINATION bin)
endfunction()

function(headrace_install_compiler_runtime)
  foreach(name libstdc++.so.6 libgcc_s.so.1)
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${name}
      OUTPUT_VARIABLE library OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    file(REAL_PATH ${library} library)
    if(library MATCHES "^(/usr)?/lib(64)?/")
      continue()  # It is the system's own.
    endif()
    # Nine tenths of it can be debugging information.
    set(stripped ${PROJECT_BINARY_DIR}/${name}.stripped)
    install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY
      COMMAND \"${CMAKE_STRIP}\" --strip-unneeded -o \"${stripped}\" \"${library}\")")
    install(FILES ${stripped} DESTINATION lib/headrace RENAME ${name})
  endforeach()
  install(FILES packaging/gcc-runtime-exception DESTINATION share/doc/headrace/licences)
  install(FILES /usr/share/common-licenses/GPL-3 DESTINATION share/doc/headrace/licences OPTIONAL)
endfunction()
