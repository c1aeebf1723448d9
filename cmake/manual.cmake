# Compiles the fixed sections of the manual page into the program, which adds its commands.
tma1_embed(manual_files "${CMAKE_SOURCE_DIR}/packaging" manual_sources
    "${CMAKE_SOURCE_DIR}/packaging/tma1.1.in")
target_sources(tma1_core PRIVATE ${manual_sources})
