# Generates the OTLP messages with protobuf-c. They are a library of their own, so that our
# warnings do not apply to them.
find_program(PROTOC_C NAMES protoc-c protoc REQUIRED)

set(otlp_generated "${CMAKE_BINARY_DIR}/generated/otlp")
file(MAKE_DIRECTORY "${otlp_generated}")
add_custom_command(
    OUTPUT "${otlp_generated}/otlp.pb-c.c" "${otlp_generated}/otlp.pb-c.h"
    COMMAND "${PROTOC_C}" "--c_out=${otlp_generated}" otlp.proto
    WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}/src/otlp"
    DEPENDS "${CMAKE_SOURCE_DIR}/src/otlp/otlp.proto"
    COMMENT "Generating the OTLP messages"
    VERBATIM)

add_library(otlp_messages STATIC "${otlp_generated}/otlp.pb-c.c")
target_include_directories(otlp_messages SYSTEM PUBLIC "${otlp_generated}")
target_link_libraries(otlp_messages PUBLIC tma1_libraries)
target_link_libraries(tma1_core PUBLIC otlp_messages)
