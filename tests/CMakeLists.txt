# `ctest` runs the quick tier on this build. It builds the unit tests first, if they are not there.
add_test(NAME build_unit_tests
         COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target unit_tests)
add_test(NAME quick COMMAND ${PROJECT_SOURCE_DIR}/scripts/run-tests quick)
set_tests_properties(build_unit_tests PROPERTIES FIXTURES_SETUP unit_tests)
set_tests_properties(quick PROPERTIES FIXTURES_REQUIRED unit_tests
                     ENVIRONMENT HPANALYZE=${PROJECT_BINARY_DIR}/hpanalyze)

# What the unit tests share with the fuzzers: the collector of `run`, and the exercises.
set(collector code_names.c collector.c family.c ledger.c lineage.c process.c resident_pages.c rings.c)
list(TRANSFORM collector PREPEND ${PROJECT_SOURCE_DIR}/apps/record/)
add_library(collector STATIC EXCLUDE_FROM_ALL ${collector})
target_include_directories(collector PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/apps)
target_link_libraries(collector PUBLIC hpanalyze_present)
# These files are also the program's, and clang-tidy would check them twice.
set_target_properties(collector PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_library(exercises STATIC EXCLUDE_FROM_ALL fuzz/exercise.c)
target_compile_definitions(exercises PUBLIC HPA_TESTDATA="${PROJECT_SOURCE_DIR}/testdata")
target_link_libraries(exercises PUBLIC collector)

pkg_check_modules(HPA_CRITERION IMPORTED_TARGET criterion)
if(NOT HPA_CRITERION_FOUND)
    if(HPA_BUILD_TESTS)
        message(FATAL_ERROR "The unit tests need Criterion (libcriterion-dev).")
    endif()
    return()
endif()

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.c)
add_executable(unit_tests ${unit_sources})
target_link_libraries(unit_tests PRIVATE exercises PkgConfig::HPA_CRITERION)
# So that a test can make any one of the library's allocations fail.
target_link_options(unit_tests PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)
if(NOT HPA_BUILD_TESTS)
    set_target_properties(unit_tests PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

# The install test builds these against the installed library; here they only meet the linters.
add_executable(top_stack EXCLUDE_FROM_ALL ../examples/top-stack/top_stack.c)
target_link_libraries(top_stack PRIVATE hpanalyze_static)
add_executable(top_sites EXCLUDE_FROM_ALL ../examples/top-sites/top_sites.c)
target_link_libraries(top_sites PRIVATE hpanalyze_static)
add_executable(findings EXCLUDE_FROM_ALL ../examples/findings/findings.c)
target_link_libraries(findings PRIVATE hpanalyze_static)
