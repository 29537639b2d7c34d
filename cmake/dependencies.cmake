find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

find_package(absl REQUIRED)
find_package(CLI11 REQUIRED)
find_package(FastFloat REQUIRED)
find_package(fmt REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(simdjson REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(yaml-cpp REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
pkg_check_modules(hwy REQUIRED IMPORTED_TARGET libhwy)
pkg_check_modules(pcre2 REQUIRED IMPORTED_TARGET libpcre2-8)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

# Scripts get the system's Python and its packages, whatever comes first on PATH.
set(Python_EXECUTABLE /usr/bin/python3 CACHE FILEPATH "The Python to embed")
# Debian optimises only the static library with profile feedback.
set(Python_USE_STATIC_LIBS ON)
find_package(Python REQUIRED COMPONENTS Interpreter Development.Embed)
find_package(pybind11 REQUIRED)
# For the modules that are built into that library.
find_package(EXPAT REQUIRED)
find_package(ZLIB REQUIRED)
