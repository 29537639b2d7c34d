cmake_minimum_required(VERSION 4.4)
project(access_log LANGUAGES CXX)

find_package(Headrace 0.1 REQUIRED)
headrace_add_plugin(access_log access_log.cpp)

enable_testing()
headrace_add_test(example.yaml)
