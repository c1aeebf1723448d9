/* An instant in thousandths of a millisecond. Clocks give whole milliseconds; the rest keeps hooks
 * that arrive within one in their order. 0 is never. */
#ifndef TMA1_PERCEPTION_MOMENT_H
#define TMA1_PERCEPTION_MOMENT_H

#include "tma1/base/clock.h"

typedef int64_t moment;

#define MOMENTS_PER_MS 1000
#define MOMENT_OF(ms) ((moment)(ms)*MOMENTS_PER_MS)
#define MS_OF(at) ((at) / MOMENTS_PER_MS)
#define MINUTES(count) MOMENT_OF((count)*MS_PER_MINUTE)

static inline moment later_of(moment a, moment b)
{
    return a > b ? a : b;
}

#endif
