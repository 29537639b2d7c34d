# The Debian packages that scripts/package makes. Shared libraries are found by dpkg-shlibdeps.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Headrace maintainers" CACHE STRING "The packages' Maintainer field")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "visual streaming data collector")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(same_program "headrace (= ${PROJECT_VERSION})")

set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME headrace)
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION "The command line and the daemon, with the manual and examples.")
# The interpreter is in the program, but its standard library is not.
set(CPACK_DEBIAN_PROGRAM_PACKAGE_DEPENDS
  "python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}, python3, tzdata")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SUGGESTS "headrace-canvas, headrace-dev, python3-venv")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/packaging/prerm)

set(CPACK_DEBIAN_CANVAS_PACKAGE_NAME headrace-canvas)
set(CPACK_DEBIAN_CANVAS_DESCRIPTION "The editor, which draws, previews and watches pipelines.")
set(CPACK_DEBIAN_CANVAS_PACKAGE_DEPENDS "${same_program}, qt6-qpa-plugins, fonts-dejavu-core")

set(CPACK_DEBIAN_DEV_PACKAGE_NAME headrace-dev)
set(CPACK_DEBIAN_DEV_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_DEV_DESCRIPTION "The headers and CMake package for writing stages as plugins.")
# GCC 16 and CMake 4.4 are needed too, but Debian has no packages of them to name.
set(CPACK_DEBIAN_DEV_PACKAGE_DEPENDS
  "${same_program}, make, libc6-dev, libabsl-dev, libfmt-dev, nlohmann-json3-dev")

include(CPack)
