/* Memory for scraps that die together. A zeroed arena is ready to use. */
#ifndef TMA1_BASE_ARENA_H
#define TMA1_BASE_ARENA_H

#include "tma1/base/alloc.h"
#include "tma1/base/str.h"

struct arena {
    struct arena_block *blocks;
};

/* Uninitialised memory, aligned for any type, that lives until the arena is released. */
void *arena_alloc(struct arena *arena, size_t size);
/* Both results are followed by a NUL. */
struct str arena_copy(struct arena *arena, struct str s);
struct str arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
/* Frees everything; the arena can be used again. */
void arena_release(struct arena *arena);
/* The same, keeping one block for what comes next. */
void arena_clear(struct arena *arena);

#endif
