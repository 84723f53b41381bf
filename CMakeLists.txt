cmake_minimum_required(VERSION 3.19)
project(fanwire VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "A follow graph and live notifications from one binary")

option(FANWIRE_SANITIZE "Build with AddressSanitizer and UBSan, and treat warnings as errors" OFF)
option(FANWIRE_TESTS "Build the unit tests, which need cmocka" ${FANWIRE_SANITIZE})
option(FANWIRE_FUZZ "Build the fuzz targets for libFuzzer, which needs clang" OFF)

include(cmake/flags.cmake)
include(cmake/assets.cmake)

find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET
                  libwebsockets libuv hiredis jansson openssl libsodium jose libcurl libutf8proc)
find_library(CSV_LIBRARY csv REQUIRED)

file(GLOB_RECURSE SOURCES CONFIGURE_DEPENDS server/*.c)
list(REMOVE_ITEM SOURCES ${PROJECT_SOURCE_DIR}/server/main.c)
add_library(fanwire_parts STATIC ${SOURCES} ${ASSET_SOURCES})
target_include_directories(fanwire_parts PUBLIC include)
target_link_libraries(fanwire_parts PUBLIC PkgConfig::LIBRARIES ${CSV_LIBRARY} m)

add_executable(fanwire server/main.c)
target_link_libraries(fanwire PRIVATE fanwire_parts)

if(FANWIRE_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
endif()
if(FANWIRE_TESTS OR FANWIRE_FUZZ)
  add_subdirectory(tests/fuzz)
endif()

include(cmake/install.cmake)
