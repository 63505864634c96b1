cmake_minimum_required(VERSION 3.21)
project(top_sites LANGUAGES C)

find_package(hpanalyze 1.1 REQUIRED)

add_executable(top_sites top_sites.c)
target_link_libraries(top_sites PRIVATE hpanalyze::hpanalyze)
