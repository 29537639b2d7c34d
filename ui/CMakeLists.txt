find_package(Qt6 REQUIRED COMPONENTS Charts Svg Widgets)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(headrace_ui STATIC ${sources})
headrace_unity(headrace_ui)
set_target_properties(headrace_ui PROPERTIES AUTOMOC ON)
target_link_libraries(headrace_ui PUBLIC headrace_daemon Qt6::Widgets PRIVATE Qt6::Charts Qt6::Svg)
target_compile_definitions(headrace_ui PUBLIC QT_NO_KEYWORDS)
# Qt does the heavy work, and -O2 would double the build time.
target_compile_options(headrace_ui PRIVATE -O1)
target_precompile_headers(headrace_ui PRIVATE <QtWidgets> <nlohmann/json.hpp>)

file(GLOB icons CONFIGURE_DEPENDS icons/*.svg)
qt_add_resources(headrace_ui icons PREFIX / BASE . FILES ${icons})
file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/pipelines/taxi*.yaml ${PROJECT_SOURCE_DIR}/pipelines/convert.yaml)
qt_add_resources(headrace_ui examples PREFIX /examples BASE ${PROJECT_SOURCE_DIR}/pipelines
  FILES ${examples} ${PROJECT_SOURCE_DIR}/pipelines/in/trips.csv)

add_executable(headrace-canvas main.cpp)
target_link_libraries(headrace-canvas PRIVATE headrace_ui)
add_dependencies(headrace-canvas headrace)

add_executable(headrace-canvas-bench EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/bench/canvas.cpp)
target_link_libraries(headrace-canvas-bench PRIVATE headrace_ui)
