file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)

# Generated while configuring, so that clang-tidy finds the header without a build.
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
set(schema ${CMAKE_CURRENT_SOURCE_DIR}/readers/pprof/profile.proto)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${schema})
file(MAKE_DIRECTORY ${generated})
execute_process(COMMAND ${HPA_PROTOC} --c_out=${generated} profile.proto
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/readers/pprof COMMAND_ERROR_IS_FATAL ANY)
list(APPEND sources ${generated}/profile.pb-c.c)
set_source_files_properties(${generated}/profile.pb-c.c PROPERTIES COMPILE_OPTIONS -w)

# Compiled once, for both libraries. The program and the tests also see its inner headers.
add_library(hpanalyze_objects OBJECT ${sources})
target_include_directories(hpanalyze_objects PUBLIC . include)
target_include_directories(hpanalyze_objects SYSTEM PUBLIC ${HPA_PACKAGES_INCLUDE_DIRS})
target_include_directories(hpanalyze_objects SYSTEM PRIVATE ${generated})
target_compile_options(hpanalyze_objects PRIVATE ${HPA_STRICT_WARNINGS})
target_compile_definitions(hpanalyze_objects PRIVATE
    HPA_VERSION="${PROJECT_VERSION}" $<$<BOOL:${HPA_WITH_DEMANGLER}>:HPA_WITH_DEMANGLER>)

if(HPA_WITH_DEMANGLER)
    set_source_files_properties(transform/clean_name.c PROPERTIES
        COMPILE_OPTIONS "-idirafter;${HPA_IBERTY_HEADERS}")
endif()

add_library(hpanalyze_static STATIC $<TARGET_OBJECTS:hpanalyze_objects>)
add_library(hpanalyze_shared SHARED $<TARGET_OBJECTS:hpanalyze_objects>)
foreach(library hpanalyze_static hpanalyze_shared)
    target_link_libraries(${library} PRIVATE ${HPA_LINK_LIBRARIES})
    target_include_directories(${library} INTERFACE
        $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    set_target_properties(${library} PROPERTIES OUTPUT_NAME hpanalyze)
endforeach()
set_target_properties(hpanalyze_shared PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_link_options(hpanalyze_shared PRIVATE LINKER:--exclude-libs,ALL)

add_library(hpanalyze_internal INTERFACE)
target_link_libraries(hpanalyze_internal INTERFACE hpanalyze_static)
target_include_directories(hpanalyze_internal INTERFACE .)
target_include_directories(hpanalyze_internal SYSTEM INTERFACE ${HPA_PACKAGES_INCLUDE_DIRS})
