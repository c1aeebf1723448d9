#include "tma1/base/clock.h"

#include <time.h>

const char *clock_local(struct arena *arena, int64_t ms, enum clock_style style)
{
    time_t seconds = (time_t)(ms / MS_PER_SECOND);
    struct tm local = {0};
    localtime_r(&seconds, &local);
    const char *date =
        arena_printf(arena, "%04d-%02d-%02d", local.tm_year + 1900, local.tm_mon + 1, local.tm_mday)
            .ptr;
    const char *time = arena_printf(arena, "%02d:%02d", local.tm_hour, local.tm_min).ptr;
    if (style == CLOCK_MINUTE)
        return arena_printf(arena, "%s %s", date, time).ptr;
    return style == CLOCK_DATE ? date : time;
}
