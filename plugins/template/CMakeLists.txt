cmake_minimum_required(VERSION 4.4)
project(my_stage LANGUAGES CXX)

find_package(Headrace 0.1 REQUIRED)
headrace_add_plugin(my_stage my_stage.cpp)

enable_testing()
headrace_add_test(example.yaml)
