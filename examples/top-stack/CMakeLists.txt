cmake_minimum_required(VERSION 3.21)
project(top_stack LANGUAGES C CXX)

find_package(hpanalyze 1.0 REQUIRED)

add_executable(top_stack top_stack.c)
target_link_libraries(top_stack PRIVATE hpanalyze::hpanalyze)

# The same source as C++, with the static library.
configure_file(top_stack.c top_stack.cpp COPYONLY)
add_executable(top_stack_cxx ${CMAKE_CURRENT_BINARY_DIR}/top_stack.cpp)
target_link_libraries(top_stack_cxx PRIVATE hpanalyze::static)
