# Turns the web client and the Lua scripts into C tables; see include/fanwire/assets.h.
find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED)

function(fanwire_embed table root)
  set(output ${PROJECT_BINARY_DIR}/${table}.c)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DTABLE=${table} -DROOT=${root} "-DFILES=${ARGN}" -DOUTPUT=${output}
            -DCHART_JS=${CHART_JS} -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    DEPENDS ${ARGN} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    VERBATIM)
  set(ASSET_SOURCES ${ASSET_SOURCES} ${output} PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE WEB_FILES CONFIGURE_DEPENDS web/*.html web/*.js web/*.css web/*.svg)
file(GLOB_RECURSE SCRIPT_FILES CONFIGURE_DEPENDS server/scripts/*.lua)
fanwire_embed(web_assets ${PROJECT_SOURCE_DIR}/web ${WEB_FILES} ${CHART_JS})
fanwire_embed(script_assets ${PROJECT_SOURCE_DIR}/server/scripts ${SCRIPT_FILES})
