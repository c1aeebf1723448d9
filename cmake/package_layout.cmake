# CPack runs this on the installed tree, before it packs it.
get_filename_component(checkout "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)

if(CPACK_GENERATOR STREQUAL TGZ)
    file(COPY "${checkout}/packaging/install.sh" DESTINATION "${CPACK_TEMPORARY_DIRECTORY}")
    return()
endif()

# Without it CPack would make a package that depends on no library, and only warn.
find_program(SHLIBDEPS dpkg-shlibdeps REQUIRED)

# Debian's own places and forms.
set(share "${CPACK_TEMPORARY_DIRECTORY}/usr/share")
file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")
execute_process(COMMAND gzip -9n "${share}/man/man1/tma1.1" COMMAND_ERROR_IS_FATAL ANY)
foreach(name tma1-server tma1-hook)
    file(CREATE_LINK tma1.1.gz "${share}/man/man1/${name}.1.gz" SYMBOLIC)
endforeach()
file(READ "${checkout}/NOTICE" notice)
file(WRITE "${share}/doc/tma1/copyright"
    "${notice}\nOn Debian, the Apache License is also in /usr/share/common-licenses/Apache-2.0.\n")
