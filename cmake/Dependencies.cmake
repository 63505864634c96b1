find_package(PkgConfig REQUIRED)
# XXH3's values are stable from xxHash 0.8. The other versions are the first with the calls we make.
pkg_check_modules(HPA_PACKAGES REQUIRED libzstd>=1.4 liblz4>=1.8 zlib liblzma>=5.0 yajl>=2.0
                  libxxhash>=0.8 libutf8proc libprotobuf-c libdw libelf)
find_program(HPA_PROTOC protoc-c REQUIRED)
# Before 0.29, cmark lets raw HTML and scripts through by default.
pkg_check_modules(HPA_CMARK REQUIRED IMPORTED_TARGET libcmark>=0.29)
# Only libxml2's headers are used here. The library is slow to load, so it is loaded on first use.
pkg_check_modules(HPA_LOADED REQUIRED libxml-2.0>=2.8)
list(APPEND HPA_PACKAGES_INCLUDE_DIRS ${HPA_LOADED_INCLUDE_DIRS})
if(HPA_LOADED_libxml-2.0_VERSION VERSION_LESS 2.14)
    set(HPA_LIBXML2_PACKAGE libxml2)
else()
    set(HPA_LIBXML2_PACKAGE libxml2-16)
endif()
# Likewise only its headers: the browser loads it.
pkg_check_modules(HPA_CURSES REQUIRED ncursesw>=6.0)
find_package(BZip2 REQUIRED)

# By name, not by path: the installed CMake package and pkg-config file repeat this list.
set(HPA_LINK_LIBRARIES ${HPA_PACKAGES_LIBRARIES} bz2 m pthread ${CMAKE_DL_LIBS})
link_directories(${HPA_PACKAGES_LIBRARY_DIRS})

# FindIconv would not see that another package's folder puts GNU's iconv.h before the C library's.
include(CheckCSourceCompiles)
set(CMAKE_REQUIRED_INCLUDES ${HPA_PACKAGES_INCLUDE_DIRS})
check_c_source_compiles("#include <iconv.h>
    int main(void) { return iconv_close(0); }" HPA_ICONV_IS_IN_LIBC)
unset(CMAKE_REQUIRED_INCLUDES)
if(NOT HPA_ICONV_IS_IN_LIBC)
    find_library(HPA_ICONV iconv HINTS ${HPA_PACKAGES_LIBRARY_DIRS} REQUIRED)
    cmake_path(GET HPA_ICONV PARENT_PATH iconv_folder)
    link_directories(${iconv_folder})
    list(APPEND HPA_LINK_LIBRARIES iconv)
endif()

if(HPA_WITH_DEMANGLER)
    # Debian has the header in a folder of its own, and Red Hat does not.
    find_path(HPA_IBERTY_HEADERS demangle.h PATH_SUFFIXES libiberty REQUIRED)
    find_library(HPA_IBERTY iberty REQUIRED)
    list(APPEND HPA_LINK_LIBRARIES iberty)
endif()
if(HPA_WITH_PNG)
    pkg_check_modules(HPA_CAIRO REQUIRED cairo)
endif()
