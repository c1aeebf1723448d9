# tma1-hook starts once for every event of an agent, and loading a library costs more than all of
# its work. So it links libc alone, and takes from base/ only sources that need nothing else.
file(GLOB hook_sources CONFIGURE_DEPENDS src/hook/*.c src/base/mask*.c)
foreach(name alloc buf clock envelope error finder fs json_scan socket_owner spooling str text
             token)
    list(APPEND hook_sources src/base/${name}.c)
endforeach()

find_package(Threads REQUIRED) # part of libc, except before glibc 2.34
add_executable(tma1-hook ${hook_sources})
target_link_libraries(tma1-hook PRIVATE tma1_options Threads::Threads)
