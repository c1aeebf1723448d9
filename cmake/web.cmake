# Bundles the dashboard and embeds it as `dashboard_files`.
#
# The few packages the bundle needs are installed into the build directory. web/node_modules, which
# holds the lint and test tools, is neither read nor changed.

find_program(NODE_PROGRAM NAMES node nodejs REQUIRED)
find_program(NPM_PROGRAM NAMES npm REQUIRED)

set(web_source "${CMAKE_SOURCE_DIR}/web")
set(web_build "${CMAKE_BINARY_DIR}/web")

# A copy keeps its time while its content is the same, so packages are installed only on a change.
set(web_manifests package.json package-lock.json .npmrc)
foreach(name IN LISTS web_manifests)
    configure_file("${web_source}/${name}" "${web_build}/${name}" COPYONLY)
endforeach()
list(TRANSFORM web_manifests PREPEND "${web_build}/")

add_custom_command(
    OUTPUT "${web_build}/installed"
    COMMAND "${NPM_PROGRAM}" ci --omit=dev --ignore-scripts --loglevel=error
    COMMAND "${CMAKE_COMMAND}" -E touch installed
    DEPENDS ${web_manifests}
    WORKING_DIRECTORY "${web_build}"
    COMMENT "Installing the dashboard's packages"
    VERBATIM)

file(GLOB_RECURSE web_inputs CONFIGURE_DEPENDS "${web_source}/src/*" "${web_source}/public/*")
set(web_outputs index.html icon.svg app.js app.css)
list(TRANSFORM web_outputs PREPEND "${web_build}/dist/")

add_custom_command(
    OUTPUT ${web_outputs}
    COMMAND "${NODE_PROGRAM}" "${web_source}/build.js"
    DEPENDS "${web_build}/installed" "${web_source}/build.js" "${web_source}/tsconfig.json"
            ${web_inputs}
    WORKING_DIRECTORY "${web_build}"
    COMMENT "Bundling the dashboard"
    VERBATIM)

set(web_generated "")
tma1_embed(dashboard_files "${web_build}/dist" web_generated ${web_outputs})
target_sources(tma1_core PRIVATE ${web_generated})
