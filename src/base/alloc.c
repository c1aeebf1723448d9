#include "tma1/base/alloc.h"

#include "tma1/base/buf.h"

#include <stdio.h>
#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
#include <pthread.h>
#endif

static void *checked(void *memory)
{
    if (!memory) {
        (void)fputs("tma1: out of memory\n", stderr);
        abort();
    }
    return memory;
}

void *xmalloc(size_t size)
{
    return checked(malloc(size ? size : 1));
}

void *xcalloc(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size ? size : 1));
}

void *xrealloc(void *memory, size_t size)
{
    return checked(realloc(memory, size ? size : 1));
}

char *xstrdup(const char *text)
{
    return str_dup(str_of(text));
}

char *xasprintf(const char *format, ...)
{
    struct buf text = BUF_INIT;
    va_list arguments;
    va_start(arguments, format);
    buf_vprintf(&text, format, arguments);
    va_end(arguments);
    return buf_detach(&text);
}

void *xgrow(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    if (items && needed <= *capacity)
        return items;
    size_t grown = *capacity < 16 ? 16 : *capacity + *capacity / 2;
    if (grown < needed)
        grown = needed;
    if (grown > SIZE_MAX / item_size)
        return checked(NULL);
    *capacity = grown;
    return xrealloc(items, grown * item_size);
}

/* A sanitizer brings its own allocator, and glibc's is then never initialised. */
#if defined(__GLIBC__) && !defined(TMA1_SANITIZE)

/* glibc gives each thread a heap, and malloc_trim leaves the free end of those alone. That end goes
 * when a large piece is freed there, if it is longer than a threshold which large buffers raise. */
#define LARGE_PIECE_BYTES ((size_t)100 * 1024)
#define LOWEST_THRESHOLD_BYTES (128 * 1024)
/* As high as glibc raises them by itself, which it no longer does once one has been set. */
#define MMAP_THRESHOLD_BYTES (32 * 1024 * 1024)
#define TRIM_THRESHOLD_BYTES (2 * MMAP_THRESHOLD_BYTES)
#define SPARE_HEAPS 2

/* A thread that has ended leaves its heap to the next new one, which is how those are reached. */
static void *shorten_heaps(void *arg)
{
    int *spare_heaps = arg;
    void *volatile piece = malloc(LARGE_PIECE_BYTES);
    free(piece);
    pthread_t heir;
    if ((*spare_heaps)-- > 0 && pthread_create(&heir, NULL, shorten_heaps, spare_heaps) == 0)
        (void)pthread_join(heir, NULL);
    return NULL;
}

void alloc_trim(void)
{
    int spare_heaps = SPARE_HEAPS;
    malloc_trim(0);
    mallopt(M_TRIM_THRESHOLD, LOWEST_THRESHOLD_BYTES);
    shorten_heaps(&spare_heaps);
    mallopt(M_TRIM_THRESHOLD, TRIM_THRESHOLD_BYTES);
    mallopt(M_MMAP_THRESHOLD, MMAP_THRESHOLD_BYTES);
}

#else

void alloc_trim(void)
{
}

#endif
