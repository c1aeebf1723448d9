# tma1_embed(<symbol> <base directory> <source variable> <file>...)
#
# Generates C that defines `const struct embedded_file <symbol>[]` (tma1/base/embedded.h), naming
# each file by its path below the base directory. The C file's path is appended to the variable.
# This file is also the script that writes it.

if(CMAKE_SCRIPT_MODE_FILE)
    string(REPLACE "|" ";" files "${FILES}")
    set(arrays "")
    set(entries "")
    set(index 0)
    foreach(path IN LISTS files)
        file(RELATIVE_PATH name "${BASE}" "${path}")
        file(READ "${path}" hex HEX)
        string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
        string(APPEND arrays "static const unsigned char file${index}[] = {${bytes}0};\n")
        string(APPEND entries
            "    {\"${name}\", {(const char *)file${index}, sizeof(file${index}) - 1}},\n")
        math(EXPR index "${index} + 1")
    endforeach()
    file(WRITE "${OUTPUT}"
        "#include \"tma1/base/embedded.h\"\n${arrays}"
        "const struct embedded_file ${SYMBOL}[] = {\n${entries}    {NULL, {NULL, 0}},\n};\n")
    return()
endif()

function(tma1_embed symbol base sources)
    set(output "${CMAKE_BINARY_DIR}/generated/${symbol}.c")
    string(REPLACE ";" "|" files "${ARGN}")
    add_custom_command(
        OUTPUT "${output}"
        COMMAND "${CMAKE_COMMAND}" "-DSYMBOL=${symbol}" "-DBASE=${base}" "-DFILES=${files}"
                "-DOUTPUT=${output}" -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
        DEPENDS ${ARGN} "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
        COMMENT "Embedding ${symbol}"
        VERBATIM)
    set(${sources} ${${sources}} "${output}" PARENT_SCOPE)
endfunction()
