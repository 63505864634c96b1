# The library that `hpanalyze run` preloads. This folder also builds by itself, as for another
# machine: cmake -S recorder -B build/arm64 -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc
cmake_minimum_required(VERSION 3.21)
project(hpanalyze_recorder LANGUAGES C)

add_subdirectory(heaptrack)

include(CheckCSourceCompiles)
check_c_source_compiles([[
    #define _GNU_SOURCE
    #include <dlfcn.h>
    #if !defined(__LP64__) || !(defined(__x86_64__) || defined(__AARCH64EL__))
    #error
    #endif
    int main(void) { return _dl_find_object(0, 0); }
]] HPA_HAS_RECORDER)
if(NOT HPA_HAS_RECORDER)
    message(STATUS "The recorder needs glibc 2.35 on x86-64 or arm64; `run` will need --with")
    return()
endif()

# It runs inside other programs, so it never has a sanitizer, and it is always optimised.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "" COMPILE_DEFINITIONS "" LINK_OPTIONS "")
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(hpanalyze_recorder MODULE ${sources})
set_target_properties(hpanalyze_recorder PROPERTIES C_STANDARD 17 C_VISIBILITY_PRESET hidden)
target_compile_definitions(hpanalyze_recorder PRIVATE _GNU_SOURCE)
# Exceptions and cancellations pass through the hooks, which needs unwind tables. The other flags
# keep the compiler from turning our code into calls of the very functions that it defines.
target_compile_options(hpanalyze_recorder PRIVATE
    -O2 -Wall -Wextra -Wconversion -Wshadow -Wundef -Wmissing-prototypes
    $<$<BOOL:${HPA_WERROR}>:-Werror> "-ffile-prefix-map=${CMAKE_SOURCE_DIR}=."
    -fasynchronous-unwind-tables -fno-builtin-malloc -fno-builtin-calloc -fno-builtin-realloc
    -fno-builtin-free -fno-plt)
include(CheckCCompilerFlag)
check_c_compiler_flag("-mprfchw -Werror" HPA_HAS_PREFETCHW)
if(HPA_HAS_PREFETCHW)
    target_compile_options(hpanalyze_recorder PRIVATE -mprfchw)
endif()
# A hook must not enter the loader to bind a symbol. startup.c counts the symbols by the old hash
# table, and changes them, so they must not share a page with code.
target_link_options(hpanalyze_recorder PRIVATE
    LINKER:-z,now,-z,defs,-z,separate-code,--hash-style=both)
