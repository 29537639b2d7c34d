# Runs at install time. The manual links to examples and headers as `../PATH`, and those go beside it.
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH source)
file(GLOB pages "${source}/docs/*.md")
foreach(page IN LISTS pages)
  file(READ "${page}" text)
  string(REGEX MATCHALL "\\(\\.\\./[^)# ]+" links "${text}")
  list(TRANSFORM links REPLACE "^\\(\\.\\./" "")
  foreach(link IN LISTS links)
    cmake_path(GET link PARENT_PATH folder)
    file(INSTALL "${source}/${link}" DESTINATION "${CMAKE_INSTALL_PREFIX}/share/doc/headrace/${folder}"
      ${without_results})
  endforeach()
endforeach()
