# Compiles the built-in price list into the program.
tma1_embed(price_files "${CMAKE_SOURCE_DIR}/src/ingest" price_sources
    "${CMAKE_SOURCE_DIR}/src/ingest/prices.json")
target_sources(tma1_core PRIVATE ${price_sources})
