/* Bytes as lower-case hex digits, two for each. */
#ifndef TMA1_BASE_HEX_H
#define TMA1_BASE_HEX_H

#include "tma1/base/arena.h"

#define HEX_TEXT_SIZE(bytes) (2 * (size_t)(bytes) + 1)

/* `out` has room for HEX_TEXT_SIZE(len) bytes, and ends with a NUL. */
void hex_format(const void *bytes, size_t len, char *out);
void hex_add(struct buf *out, struct str bytes);
struct str hex_text(struct arena *arena, struct str bytes);

#endif
