cmake_minimum_required(VERSION 4.4)
project(shortest_first LANGUAGES CXX)

find_package(Headrace 0.1 REQUIRED)
headrace_add_plugin(shortest_first shortest_first.cpp)

enable_testing()
headrace_add_test(example.yaml)
