cmake_minimum_required(VERSION 3.18)
project(fanwire VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "A follow graph and live notifications from one binary")

option(FANWIRE_SANITIZE "Build with AddressSanitizer and UBSan, and treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Assertions mark our own bugs, so they stay on in every build.
set(CMAKE_C_FLAGS_RELWITHDEBINFO "-O2 -g")

add_compile_definitions(_GNU_SOURCE FANWIRE_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wformat=2 -Wno-format-nonliteral -Wno-missing-field-initializers
                    -Wstrict-prototypes -Wmissing-prototypes -Wvla)
if(FANWIRE_SANITIZE)
  add_compile_options(-Werror -O1 -fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET
                  libwebsockets libuv hiredis jansson openssl libsodium jose libcurl libutf8proc)
find_library(CSV_LIBRARY csv REQUIRED)

include(cmake/assets.cmake)

file(GLOB_RECURSE SOURCES CONFIGURE_DEPENDS server/*.c)
list(REMOVE_ITEM SOURCES ${PROJECT_SOURCE_DIR}/server/main.c)
add_library(fanwire_parts STATIC ${SOURCES} ${ASSET_SOURCES})
target_include_directories(fanwire_parts PUBLIC include)
target_link_libraries(fanwire_parts PUBLIC PkgConfig::LIBRARIES ${CSV_LIBRARY} m)

add_executable(fanwire server/main.c)
target_link_libraries(fanwire PRIVATE fanwire_parts)
