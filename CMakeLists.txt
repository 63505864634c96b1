cmake_minimum_required(VERSION 3.21)
project(hpanalyze VERSION 2.0.0 LANGUAGES C
        DESCRIPTION "Offline heap-trace analyser and HTML report generator")

option(HPA_WITH_DEMANGLER "Demangle C++ and Rust names with libiberty" ON)
option(HPA_WITH_PNG "Draw PNG charts with cairo" ON)
option(HPA_BUILD_TESTS "Build the unit tests with the program, and not only when ctest runs" OFF)
option(HPA_BUILD_FUZZERS "Build the fuzzers, which need clang" OFF)
option(HPA_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(HPA_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(lib)
add_subdirectory(present)
add_subdirectory(recorder)
add_subdirectory(apps)
enable_testing()
add_subdirectory(tests)
if(HPA_BUILD_FUZZERS)
    add_subdirectory(tests/fuzz)
endif()

include(cmake/Install.cmake)
