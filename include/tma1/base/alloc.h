/* Allocation that cannot fail: no memory is fatal. Cap every outside size before allocating. */
#ifndef TMA1_BASE_ALLOC_H
#define TMA1_BASE_ALLOC_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, type, member) \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))
#define PRINTF_LIKE(format_index, first_argument) \
    __attribute__((format(printf, format_index, first_argument)))

void *xmalloc(size_t size) __attribute__((returns_nonnull));
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xrealloc(void *memory, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *text) __attribute__((returns_nonnull));
char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));

/* Returns `items`, moved if need be, with room for `needed` elements; updates `*capacity`. */
void *xgrow(void *items, size_t *capacity, size_t needed, size_t item_size)
    __attribute__((returns_nonnull));
/* Gives freed memory back to the system, where the C library would keep it. */
void alloc_trim(void);

#endif
