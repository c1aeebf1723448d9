/* Comparing whole numbers. */
#ifndef TMA1_BASE_ORDER_H
#define TMA1_BASE_ORDER_H

#include <stdint.h>

/* -1, 0 or 1, as qsort wants. */
static inline int compare_numbers(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static inline int64_t least_of(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t greatest_of(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

#endif
