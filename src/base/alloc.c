#include "tma1/base/alloc.h"

#include "tma1/base/buf.h"

#include <stdio.h>
#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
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

void alloc_trim(void)
{
    /* A sanitizer brings its own allocator, and glibc's is then never initialised. */
#if defined(__GLIBC__) && !defined(TMA1_SANITIZE)
    malloc_trim(0);
#endif
}
