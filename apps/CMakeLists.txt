add_library(hpanalyze_tables OBJECT commands.c options.c help.c)
target_link_libraries(hpanalyze_tables PUBLIC hpanalyze_present)
target_compile_options(hpanalyze_tables PUBLIC ${HPA_STRICT_WARNINGS})

add_executable(hpanalyze main.c arguments.c config.c console.c)
target_link_libraries(hpanalyze PRIVATE hpanalyze_tables)
set_target_properties(hpanalyze PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(HPA_WITH_PNG)
    target_sources(hpanalyze PRIVATE png.c)
    target_compile_definitions(hpanalyze PRIVATE HPA_WITH_PNG)
    target_link_libraries(hpanalyze PRIVATE PkgConfig::HPA_CAIRO)
endif()

add_executable(write_manual manual.c)
target_link_libraries(write_manual PRIVATE hpanalyze_tables)
add_custom_command(
    OUTPUT hpanalyze.1 hpanalyze.bash _hpanalyze hpanalyze.fish
    COMMAND write_manual ${CMAKE_CURRENT_BINARY_DIR}
    DEPENDS write_manual)
add_custom_target(manual ALL DEPENDS hpanalyze.1)
