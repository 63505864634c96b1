# The private library above the public one: views, renderers and the report.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)

set(folder ${PROJECT_SOURCE_DIR}/templates)
file(GLOB modules CONFIGURE_DEPENDS ${folder}/script/*.js)
add_custom_command(OUTPUT report.js
    COMMAND ${CMAKE_COMMAND} "-DFILES=${modules}" -DOUTPUT=report.js
            -P ${PROJECT_SOURCE_DIR}/cmake/Bundle.cmake
    DEPENDS ${modules} ${PROJECT_SOURCE_DIR}/cmake/Bundle.cmake VERBATIM)
file(GLOB sheets CONFIGURE_DEPENDS ${folder}/*.css)
add_custom_command(OUTPUT report.css
    COMMAND ${CMAKE_COMMAND} -E cat ${sheets} > report.css DEPENDS ${sheets})

file(GLOB templates CONFIGURE_DEPENDS ${folder}/*.html ${folder}/*.md)
list(APPEND templates ${CMAKE_CURRENT_BINARY_DIR}/report.js ${CMAKE_CURRENT_BINARY_DIR}/report.css)
add_custom_command(OUTPUT templates.c
    COMMAND ${CMAKE_COMMAND} "-DFILES=${templates}" -DOUTPUT=templates.c
            -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    DEPENDS ${templates} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake VERBATIM)
list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/templates.c)

add_library(hpanalyze_present STATIC ${sources})
target_include_directories(hpanalyze_present PUBLIC .)
target_compile_options(hpanalyze_present PRIVATE ${HPA_STRICT_WARNINGS})
target_link_libraries(hpanalyze_present PUBLIC hpanalyze_internal PRIVATE PkgConfig::HPA_CMARK)
