# Compiler flags: the same warnings everywhere, then either sanitizers or speed with hardening.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Assertions mark our own bugs, so they stay on in every build.
set(CMAKE_C_FLAGS_RELWITHDEBINFO "-O2 -g")
set(CMAKE_C_FLAGS_RELEASE "-O2")

add_compile_definitions(_GNU_SOURCE FANWIRE_VERSION="${PROJECT_VERSION}"
                        FANWIRE_DESCRIPTION="${PROJECT_DESCRIPTION}")
add_compile_options(-Wall -Wextra -Wformat=2 -Wno-format-nonliteral -Wno-missing-field-initializers
                    -Wstrict-prototypes -Wmissing-prototypes -Wvla)

if(FANWIRE_SANITIZE OR FANWIRE_FUZZ)
  add_compile_options(-O1 -fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer $<IF:$<BOOL:${FANWIRE_FUZZ}>,-fsanitize=fuzzer-no-link,-Werror>)
  add_link_options(-fsanitize=address,undefined)
elseif(NOT CMAKE_BUILD_TYPE STREQUAL Debug)
  include(CheckIPOSupported)
  include(CheckPIESupported)
  check_ipo_supported(RESULT CMAKE_INTERPROCEDURAL_OPTIMIZATION)
  check_pie_supported()
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  add_compile_options(-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2 -fstack-protector-strong
                      -fstack-clash-protection -fno-semantic-interposition -fno-plt)
  add_link_options(LINKER:-z,relro,-z,now,--as-needed)
endif()
