find_package(Qt6 REQUIRED COMPONENTS Test)

add_executable(headrace-canvas-tests canvas_test.cpp cases_and_import_test.cpp forms_test.cpp user.cpp)
set_target_properties(headrace-canvas-tests PROPERTIES AUTOMOC ON)
target_link_libraries(headrace-canvas-tests PRIVATE headrace_ui Qt6::Test)
target_compile_definitions(headrace-canvas-tests PRIVATE HEADRACE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(headrace-canvas-tests PRIVATE -O0)
add_dependencies(headrace-canvas-tests headrace)
# In a real window: Qt's offscreen platform loses the focus to every pop-up.
add_test(NAME Canvas
  COMMAND xvfb-run -a -s "-screen 0 1920x1200x24" $<TARGET_FILE:headrace-canvas-tests>)
set_tests_properties(Canvas PROPERTIES TIMEOUT 300 ENVIRONMENT "QT_QPA_PLATFORM=xcb;HEADRACE_PLUGIN_PATH=")

add_executable(headrace-model-tests yaml_text_test.cpp)
target_link_libraries(headrace-model-tests PRIVATE headrace_ui GTest::gtest_main)
target_compile_definitions(headrace-model-tests PRIVATE HEADRACE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(headrace-model-tests PRIVATE -O0)
gtest_discover_tests(headrace-model-tests DISCOVERY_MODE PRE_TEST)
