file(GLOB shared_sources CONFIGURE_DEPENDS browse/*.c commands/*.c job/*.c record/*.c)
list(FILTER shared_sources EXCLUDE REGEX "png\\.c$")

# Also behind the man page and the completions.
add_library(hpanalyze_commands OBJECT ${shared_sources} options.c shared_options.c help.c
            ${PROJECT_SOURCE_DIR}/recorder/obstacle.c)
target_link_libraries(hpanalyze_commands PUBLIC hpanalyze_present)
target_include_directories(hpanalyze_commands SYSTEM PRIVATE ${HPA_CURSES_INCLUDE_DIRS})
target_include_directories(hpanalyze_commands PUBLIC . ..)
# Relative to the program, so that `cmake --install --prefix` may choose any place.
file(RELATIVE_PATH recorder_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/hpanalyze)
set_source_files_properties(record/preload.c PROPERTIES
                            COMPILE_DEFINITIONS HPA_RECORDER_FOLDER="${recorder_folder}")
target_compile_options(hpanalyze_commands PUBLIC ${HPA_STRICT_WARNINGS})
if(HPA_WITH_PNG)
    target_sources(hpanalyze_commands PRIVATE job/png.c)
    target_include_directories(hpanalyze_commands SYSTEM PRIVATE ${HPA_CAIRO_INCLUDE_DIRS})
else()
    target_sources(hpanalyze_commands PRIVATE job/no_png.c)
endif()

add_executable(hpanalyze main.c arguments.c config.c)
target_link_libraries(hpanalyze PRIVATE hpanalyze_commands)
set_target_properties(hpanalyze PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_dependencies(hpanalyze hpanalyze_heaptrack_shim)
if(TARGET hpanalyze_recorder)
    add_dependencies(hpanalyze hpanalyze_recorder)
endif()

add_executable(write_manual manual.c)
target_link_libraries(write_manual PRIVATE hpanalyze_commands)
add_custom_command(
    OUTPUT hpanalyze.1 hpanalyze.bash _hpanalyze hpanalyze.fish
    COMMAND write_manual ${CMAKE_CURRENT_BINARY_DIR}
    DEPENDS write_manual)
add_custom_target(manual ALL DEPENDS hpanalyze.1)
