# `cmake --install`, and the .deb that `cpack` makes from the same rules.
include(GNUInstallDirs)
set(SHARE ${CMAKE_INSTALL_DATADIR})

# Installs what `fanwire ARGN` prints, so that it cannot differ from the option table.
function(install_printed file destination)
  set(path ${PROJECT_BINARY_DIR}/printed/${file})
  list(JOIN ARGN " " words)
  install(CODE "
    file(MAKE_DIRECTORY \"${PROJECT_BINARY_DIR}/printed\")
    execute_process(COMMAND \"$<TARGET_FILE:fanwire>\" ${words} OUTPUT_FILE \"${path}\"
                    COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${path} DESTINATION ${destination})
endfunction()

install(TARGETS fanwire)
install_printed(fanwire.1 ${CMAKE_INSTALL_MANDIR}/man1 manual)
install_printed(fanwire ${SHARE}/bash-completion/completions completion bash)
install_printed(_fanwire ${SHARE}/zsh/vendor-completions completion zsh)
install_printed(fanwire.fish ${SHARE}/fish/vendor_completions.d completion fish)
install(FILES packaging/fanwire.service DESTINATION lib/systemd/system)
install(FILES packaging/fanwire.env DESTINATION ${SHARE}/fanwire)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The fanwire authors")
set(CPACK_PACKAGE_DESCRIPTION
    "fanwire keeps who follows whom in Redis and tells people at once, over a
WebSocket, when they gain a fan. The web client is inside the binary.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION web)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What the linker cannot tell: libwebsockets loads its libuv plugin at run time.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "libwebsockets-evlib-uv, redis-server (>= 5:7.0), ca-certificates, adduser")
file(GLOB CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA packaging/debian/*)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
