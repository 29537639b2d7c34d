file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(headrace-fuzz ${sources} ${PROJECT_SOURCE_DIR}/tests/support/decoding.cpp)
target_link_libraries(headrace-fuzz PRIVATE headrace_expr headrace_formats)
target_link_options(headrace-fuzz PRIVATE -fsanitize=fuzzer)
