/* Memory for scraps that die together. A zeroed arena is ready to use. */
#ifndef TMA1_BASE_ARENA_H
#define TMA1_BASE_ARENA_H

#include "tma1/base/buf.h"

struct arena {
    struct arena_block *blocks;
};

/* Uninitialised memory, aligned for any type, that lives until the arena is released. */
void *arena_alloc(struct arena *arena, size_t size);
/* The results of these four are followed by a NUL. */
struct str arena_copy(struct arena *arena, struct str s);
/* Also releases `text`. */
struct str arena_take(struct arena *arena, struct buf *text);
struct str arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
struct str arena_vprintf(struct arena *arena, const char *format, va_list arguments)
    PRINTF_LIKE(2, 0);
/* Frees everything; the arena can be used again. */
void arena_release(struct arena *arena);
/* The same, keeping one block for what comes next. */
void arena_clear(struct arena *arena);

#endif
