#include "tma1/base/arena.h"

#include "tma1/base/buf.h"

#include <stdalign.h>
#include <stdlib.h>

#define BLOCK_SIZE ((size_t)32 * 1024)
/* Many arenas live long and hold little. Any piece that is not large fits. */
#define FIRST_BLOCK_SIZE (BLOCK_SIZE / 8)

struct arena_block {
    struct arena_block *next;
    size_t used;
    size_t size;
    alignas(max_align_t) char bytes[];
};

static struct arena_block *add_block(struct arena_block **link, size_t size)
{
    struct arena_block *block = xmalloc(sizeof(*block) + size);
    block->next = *link;
    block->used = 0;
    block->size = size;
    *link = block;
    return block;
}

void *arena_alloc(struct arena *arena, size_t size)
{
    size = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    struct arena_block *block = arena->blocks;
    if (!block || block->size - block->used < size) {
        /* A large piece gets its own block, behind the one being filled. */
        if (size > FIRST_BLOCK_SIZE)
            block = add_block(block ? &block->next : &arena->blocks, size);
        else
            block = add_block(&arena->blocks, block ? BLOCK_SIZE : FIRST_BLOCK_SIZE);
    }
    void *memory = block->bytes + block->used;
    block->used += size;
    return memory;
}

struct str arena_copy(struct arena *arena, struct str s)
{
    if (s.len == 0)
        return STR_EMPTY;
    char *copy = arena_alloc(arena, s.len + 1);
    str_copy(copy, s.len + 1, s);
    return (struct str){copy, s.len};
}

struct str arena_take(struct arena *arena, struct buf *text)
{
    struct str copy = arena_copy(arena, buf_str(text));
    buf_release(text);
    return copy;
}

struct str arena_vprintf(struct arena *arena, const char *format, va_list arguments)
{
    struct buf text = BUF_INIT;
    buf_vprintf(&text, format, arguments);
    return arena_take(arena, &text);
}

struct str arena_printf(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct str text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

void arena_release(struct arena *arena)
{
    while (arena->blocks) {
        struct arena_block *block = arena->blocks;
        arena->blocks = block->next;
        free(block);
    }
}

void arena_clear(struct arena *arena)
{
    struct arena_block *kept = arena->blocks;
    if (!kept || kept->size > BLOCK_SIZE) {
        arena_release(arena);
        return;
    }
    arena->blocks = kept->next;
    arena_release(arena);
    kept->next = NULL;
    kept->used = 0;
    arena->blocks = kept;
}
