cmake_minimum_required(VERSION 3.20)
project(tma1 LANGUAGES C)

set(TMA1_VERSION dev CACHE STRING "What `tma1 version` prints")
option(TMA1_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(TMA1_SANITIZE_THREADS "Build with ThreadSanitizer" OFF)
option(TMA1_TESTS "Build the unit tests" OFF)
option(TMA1_FUZZ "Build for libFuzzer, which takes Clang" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_FLAGS_RELEASE "-O2") # without NDEBUG: invariants are checked in every build
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# An import spends its time in small functions of base/, which this lets the compiler inline.
if(CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT DEFINED CMAKE_INTERPROCEDURAL_OPTIMIZATION)
    include(CheckIPOSupported)
    check_ipo_supported(RESULT CMAKE_INTERPROCEDURAL_OPTIMIZATION LANGUAGES C)
endif()

if(TMA1_SANITIZE)
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
                        -fno-omit-frame-pointer)
    add_link_options(-fsanitize=address,undefined)
    include(cmake/sanitized_speed.cmake)
elseif(TMA1_SANITIZE_THREADS)
    add_compile_options(-fsanitize=thread)
    add_link_options(-fsanitize=thread)
endif()
if(TMA1_SANITIZE OR TMA1_SANITIZE_THREADS)
    set_source_files_properties(src/base/alloc.c PROPERTIES COMPILE_DEFINITIONS TMA1_SANITIZE)
endif()

include(third_party/libraries.cmake)
include(cmake/embed.cmake)

# What all of our own C is compiled with.
add_library(tma1_options INTERFACE)
target_include_directories(tma1_options INTERFACE include)
target_compile_definitions(tma1_options INTERFACE
    _GNU_SOURCE _DARWIN_C_SOURCE _FILE_OFFSET_BITS=64)
target_compile_options(tma1_options INTERFACE
    -Wall -Wextra -Wpedantic -Werror -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes
    -Wvla -Wno-missing-field-initializers)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER core_sources EXCLUDE REGEX "/src/hook/[^/]*$|/src/cli/main\\.c$")
file(GLOB_RECURSE sql_files CONFIGURE_DEPENDS sql/*.sql)
tma1_embed(sql_files "${CMAKE_SOURCE_DIR}/sql" core_sources ${sql_files})

add_library(tma1_core STATIC ${core_sources})
target_link_libraries(tma1_core PUBLIC tma1_options tma1_libraries)
set_source_files_properties(src/base/version.c PROPERTIES
    COMPILE_DEFINITIONS TMA1_VERSION="${TMA1_VERSION}")
include(cmake/manual.cmake)
include(cmake/otlp.cmake)
include(cmake/prices.cmake)
include(cmake/skills.cmake)
include(cmake/web.cmake)

# With every object, so that a name exported twice fails the link. The archive would hide one.
add_executable(tma1 src/cli/main.c $<TARGET_OBJECTS:tma1_core>)
target_link_libraries(tma1 PRIVATE tma1_core)
add_custom_command(TARGET tma1 POST_BUILD
    COMMAND "${CMAKE_COMMAND}" -E create_symlink tma1 tma1-server
    WORKING_DIRECTORY "${CMAKE_BINARY_DIR}")

include(cmake/hook.cmake)
include(cmake/install.cmake)
include(cmake/package.cmake)

if(TMA1_TESTS OR TMA1_FUZZ)
    add_subdirectory(tests/fuzz)
endif()
if(TMA1_TESTS)
    enable_testing()
    add_subdirectory(tests/unit)
    # Only for the linters: the tests build these themselves, without sanitizers.
    add_library(fault_shim OBJECT EXCLUDE_FROM_ALL tests/faults/shim.c)
    add_library(bench_load OBJECT EXCLUDE_FROM_ALL tests/bench/load.c)
    target_link_libraries(bench_load PRIVATE tma1_options)
    add_library(seen_close OBJECT EXCLUDE_FROM_ALL tests/faults/seen_close.c)
    target_link_libraries(seen_close PRIVATE tma1_options)
    if(TMA1_SANITIZE_THREADS)
        target_link_libraries(tma1 PRIVATE seen_close)
    endif()
endif()
