# The library that `run --with heaptrack` preloads in front of heaptrack's. It builds on any machine.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "" COMPILE_DEFINITIONS "" LINK_OPTIONS "")
add_library(hpanalyze_heaptrack_shim MODULE shim.c)
set_target_properties(hpanalyze_heaptrack_shim PROPERTIES
    C_STANDARD 17 C_VISIBILITY_PRESET default
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/..")
target_compile_definitions(hpanalyze_heaptrack_shim PRIVATE _GNU_SOURCE)
target_compile_options(hpanalyze_heaptrack_shim PRIVATE
    -O2 -Wall -Wextra -Wconversion -Wshadow $<$<BOOL:${HPA_WERROR}>:-Werror> -fno-builtin
    "-ffile-prefix-map=${CMAKE_SOURCE_DIR}=.")
target_link_libraries(hpanalyze_heaptrack_shim PRIVATE ${CMAKE_DL_LIBS})
