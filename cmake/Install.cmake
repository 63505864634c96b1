include(CMakePackageConfigHelpers)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/hpanalyze)
set(generated ${PROJECT_BINARY_DIR}/apps)

install(TARGETS hpanalyze)
install(TARGETS hpanalyze_heaptrack_shim LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/hpanalyze)
if(TARGET hpanalyze_recorder)
    install(TARGETS hpanalyze_recorder LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/hpanalyze)
endif()
set_target_properties(hpanalyze_shared PROPERTIES EXPORT_NAME hpanalyze)
set_target_properties(hpanalyze_static PROPERTIES EXPORT_NAME static)
install(TARGETS hpanalyze_shared hpanalyze_static EXPORT hpanalyze)
install(DIRECTORY lib/include/ TYPE INCLUDE)

install(EXPORT hpanalyze NAMESPACE hpanalyze:: FILE hpanalyzeConfig.cmake
        DESTINATION ${package_directory})
# The major version follows the soname. A client that asks for an older version is being compiled
# anew, so it is accepted: its compiler names any call that no longer exists.
write_basic_package_version_file(hpanalyzeConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/hpanalyzeConfigVersion.cmake DESTINATION ${package_directory})

# Relative to the file itself, so that `cmake --install --prefix` may choose any place.
set(pkgconfig_directory ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH HPA_PC_INCLUDEDIR ${pkgconfig_directory} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN HPA_LINK_LIBRARIES " -l" HPA_PC_PRIVATE_LIBRARIES)
configure_file(cmake/hpanalyze.pc.in hpanalyze.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/hpanalyze.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(FILES ${generated}/hpanalyze.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${generated}/hpanalyze.bash RENAME hpanalyze
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${generated}/_hpanalyze DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
install(FILES ${generated}/hpanalyze.fish
        DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The hpanalyze authors")
set(CPACK_PACKAGE_DESCRIPTION
    "Reads heap profiles from Valgrind, heaptrack, jemalloc, gperftools, Go and the
sanitizers. It says which code holds the memory, writes HTML reports,
converts between formats, and fails a build whose memory has grown.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
# These are loaded on demand, so dpkg-shlibdeps does not see them.
if(HPA_WITH_PNG)
    list(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS libcairo2)
endif()
list(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ${HPA_LIBXML2_PACKAGE} libncursesw6)
list(JOIN CPACK_DEBIAN_PACKAGE_DEPENDS ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS fonts-dejavu-core)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "valgrind, heaptrack, libdebuginfod1")
include(CPack)
