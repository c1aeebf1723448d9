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

# These loop over every byte, and took over half the time that the tests spent in our own code.
# Optimising the rest would cost more in building than it saves.
set(hot_sources
    base/arena base/buf base/finder base/json_scan base/str base/text
    otlp/check_wire otlp/clean otlp/metric_names
    store/sql store/builtin/catalog store/builtin/lexer store/builtin/otlp_columns)
list(TRANSFORM hot_sources REPLACE ".+" "src/\\0.c")
set_source_files_properties(${hot_sources} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Debug>:-O1>)
