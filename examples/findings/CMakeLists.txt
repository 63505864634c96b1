cmake_minimum_required(VERSION 3.21)
project(findings LANGUAGES C)

find_package(hpanalyze 2.0 REQUIRED)

add_executable(findings findings.c)
target_link_libraries(findings PRIVATE hpanalyze::hpanalyze)
