# The tests start the sanitized programs thousands of times, so these are linked to start quickly:
#   -no-pie           otherwise the loader first relocates 10 MB of the sanitizers' descriptions
#   -static-lib*san   one copy of the runtime that both share, for the leak check to scan at exit
#   -fuse-ld=gold     links in half the time
# Each is used where it works.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
    include(CheckLinkerFlag)

    function(tma1_link_if_possible name)
        get_directory_property(chosen LINK_OPTIONS)
        check_linker_flag(C "${chosen};${ARGN}" ${name})
        if(${name})
            add_link_options(${ARGN})
        endif()
    endfunction()

    tma1_link_if_possible(LINKS_WITHOUT_PIE -no-pie)
    tma1_link_if_possible(LINKS_STATIC_SANITIZERS -static-libasan -static-libubsan)
    tma1_link_if_possible(LINKS_WITH_GOLD -fuse-ld=gold)
endif()
