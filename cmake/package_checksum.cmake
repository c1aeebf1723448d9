# CPack runs this on what it packed. The name and form are those that install.sh and sha256sum read.
foreach(package IN LISTS CPACK_PACKAGE_FILES)
    get_filename_component(name "${package}" NAME)
    file(SHA256 "${package}" checksum)
    file(WRITE "${CPACK_PACKAGE_DIRECTORY}/${name}.sha256sum" "${checksum}  ${name}\n")
endforeach()
