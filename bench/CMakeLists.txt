cmake_minimum_required(VERSION 3.18)
project(fanwire_load VERSION 0.1.0 LANGUAGES C DESCRIPTION "The load generator")

include(../cmake/flags.cmake)

find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET openssl jansson libsodium)

file(GLOB SOURCES CONFIGURE_DEPENDS load/*.c)
set(BASE buffer.c clock.c log.c memory.c)
list(TRANSFORM BASE PREPEND ../server/base/)
add_executable(fanwire-load ${SOURCES} ${BASE})
target_include_directories(fanwire-load PRIVATE ../include)
target_link_libraries(fanwire-load PRIVATE PkgConfig::LIBRARIES)
