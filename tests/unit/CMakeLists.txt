# Each test_<name>.c is one cmocka program.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB tests CONFIGURE_DEPENDS test_*.c)
foreach(source IN LISTS tests)
    get_filename_component(name "${source}" NAME_WE)
    add_executable(${name} "${source}")
    target_link_libraries(${name} PRIVATE tma1_core PkgConfig::CMOCKA)
    target_compile_definitions(${name} PRIVATE FIXTURES="${CMAKE_SOURCE_DIR}/tests/fixtures")
    add_test(NAME ${name} COMMAND ${name})
endforeach()

# Running a fuzz target takes Clang's libFuzzer; compiling them with the tests keeps them current.
file(GLOB fuzz_targets CONFIGURE_DEPENDS ../fuzz/fuzz_*.c)
add_library(fuzz_targets OBJECT ${fuzz_targets})
target_link_libraries(fuzz_targets PRIVATE tma1_core)
