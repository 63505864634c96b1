find_package(PkgConfig REQUIRED)
pkg_check_modules(HPA_PACKAGES REQUIRED libxml-2.0 libzstd zlib liblzma yajl libxxhash
                  libutf8proc libprotobuf-c)
find_program(HPA_PROTOC protoc-c REQUIRED)
pkg_check_modules(HPA_CMARK REQUIRED IMPORTED_TARGET libcmark)
# For its headers alone: it is loaded when there are addresses to name.
pkg_check_modules(HPA_LIBDW REQUIRED libdw)
list(APPEND HPA_PACKAGES_INCLUDE_DIRS ${HPA_LIBDW_INCLUDE_DIRS})
find_package(BZip2 REQUIRED)

# By name, not by path: the installed CMake package and pkg-config file repeat this list.
set(HPA_LINK_LIBRARIES ${HPA_PACKAGES_LIBRARIES} bz2 m pthread ${CMAKE_DL_LIBS})
link_directories(${HPA_PACKAGES_LIBRARY_DIRS})

if(HPA_WITH_DEMANGLER)
    find_library(HPA_IBERTY iberty REQUIRED)
    list(APPEND HPA_LINK_LIBRARIES iberty)
endif()
if(HPA_WITH_PNG)
    pkg_check_modules(HPA_CAIRO REQUIRED cairo)
endif()
