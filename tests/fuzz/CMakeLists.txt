file(GLOB sources CONFIGURE_DEPENDS fuzz*.c rig.c)
add_library(fuzz_targets STATIC ${sources})
target_link_libraries(fuzz_targets PUBLIC tma1_core)

# Linking these takes libFuzzer; compiling them with the tests keeps them current.
add_library(fuzz_driver OBJECT driver.c mutator.c)
target_link_libraries(fuzz_driver PUBLIC fuzz_targets)

if(TMA1_FUZZ)
    add_executable(fuzz)
    target_link_libraries(fuzz PRIVATE fuzz_driver)
    target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
endif()
