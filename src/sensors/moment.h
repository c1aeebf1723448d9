/* Instants in microseconds since 1970: a write and the hook that follows it can share a
 * millisecond, and their order says who made the write. */
#ifndef TMA1_SENSORS_MOMENT_H
#define TMA1_SENSORS_MOMENT_H

#include <stdint.h>
#include <time.h>

#define US_PER_MS INT64_C(1000)

static inline int64_t moment_of(struct timespec time)
{
    return (int64_t)time.tv_sec * 1000 * US_PER_MS + time.tv_nsec / 1000;
}

static inline int64_t moment_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return moment_of(now);
}

#endif
