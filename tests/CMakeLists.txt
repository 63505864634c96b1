pkg_check_modules(HPA_CRITERION REQUIRED IMPORTED_TARGET criterion)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.c)
add_executable(unit_tests ${unit_sources} fuzz/exercise.c)
target_link_libraries(unit_tests PRIVATE hpanalyze_present PkgConfig::HPA_CRITERION)
target_compile_definitions(unit_tests PRIVATE HPA_TESTDATA="${PROJECT_SOURCE_DIR}/testdata")
# So that a test can make any one of the library's allocations fail.
target_link_options(unit_tests PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)
add_test(NAME unit COMMAND unit_tests)

# The install test builds these against the installed library; here they only meet the linters.
add_executable(top_stack EXCLUDE_FROM_ALL ../examples/top-stack/top_stack.c)
target_link_libraries(top_stack PRIVATE hpanalyze_static)
add_executable(top_sites EXCLUDE_FROM_ALL ../examples/top-sites/top_sites.c)
target_link_libraries(top_sites PRIVATE hpanalyze_static)
