# What `cmake --install` puts in place. Every path is relative, so --prefix moves it all.
set(doc_folder share/doc/tma1)

install(TARGETS tma1 tma1-hook RUNTIME DESTINATION bin)
install(FILES "${CMAKE_BINARY_DIR}/tma1-server" DESTINATION bin)
install(FILES LICENSE NOTICE README.md DESTINATION "${doc_folder}")
install(DIRECTORY docs DESTINATION "${doc_folder}")

# install_printed(<path below the prefix> <argument>...) installs what `tma1 <argument>...` prints.
function(install_printed path)
    list(JOIN ARGN " " arguments)
    install(CODE "
        set(file \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${path}\")
        get_filename_component(folder \"\${file}\" DIRECTORY)
        file(MAKE_DIRECTORY \"\${folder}\")
        message(STATUS \"Generating: \${file}\")
        execute_process(COMMAND \"$<TARGET_FILE:tma1>\" ${arguments}
            OUTPUT_FILE \"\${file}\" COMMAND_ERROR_IS_FATAL ANY)
        file(CHMOD \"\${file}\" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
        list(APPEND CMAKE_INSTALL_MANIFEST_FILES \"\${CMAKE_INSTALL_PREFIX}/${path}\")")
endfunction()

install_printed(share/man/man1/tma1.1 help --man)
install_printed(share/bash-completion/completions/tma1 completions bash)
install_printed(share/zsh/site-functions/_tma1 completions zsh)
install_printed(share/fish/vendor_completions.d/tma1.fish completions fish)
