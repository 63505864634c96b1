# The private library above the public one: views, renderers and the report.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)

file(GLOB templates CONFIGURE_DEPENDS
    ${PROJECT_SOURCE_DIR}/templates/report.* ${PROJECT_SOURCE_DIR}/templates/*.md)
add_custom_command(OUTPUT templates.c
    COMMAND ${CMAKE_COMMAND} "-DFILES=${templates}" -DOUTPUT=templates.c
            -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    DEPENDS ${templates} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake VERBATIM)
list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/templates.c)

add_library(hpanalyze_present STATIC ${sources})
target_include_directories(hpanalyze_present PUBLIC .)
target_compile_options(hpanalyze_present PRIVATE ${HPA_STRICT_WARNINGS})
target_link_libraries(hpanalyze_present PUBLIC hpanalyze_internal PRIVATE PkgConfig::HPA_CMARK)
