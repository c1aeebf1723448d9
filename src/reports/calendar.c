#include "tma1/reports/calendar.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define THURSDAY 4

int64_t calendar_floor(int64_t value, int64_t width)
{
    return value - (value % width + width) % width;
}

int64_t calendar_day_of(int64_t ms)
{
    return calendar_floor(ms, MS_PER_DAY) / MS_PER_DAY;
}

struct date calendar_date(int64_t day)
{
    time_t seconds = (time_t)(day * (MS_PER_DAY / MS_PER_SECOND));
    struct tm parts = {0};
    (void)gmtime_r(&seconds, &parts);
    return (struct date){parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday};
}

int calendar_weekday(int64_t day)
{
    return (int)(day + THURSDAY - calendar_floor(day + THURSDAY, 7));
}

bool calendar_parse(struct str text, int64_t *day)
{
    if (text.len != strlen("YYYY-MM-DD"))
        return false;
    char midnight[CLOCK_TEXT_SIZE];
    (void)snprintf(midnight, sizeof(midnight), "%.*sT00:00:00Z", STR_ARG(text));
    int64_t ms;
    if (!clock_parse(str_of(midnight), &ms))
        return false;
    *day = calendar_day_of(ms);
    return true;
}

void calendar_add_date(struct buf *out, int64_t day)
{
    struct date date = calendar_date(day);
    buf_printf(out, "%04d-%02d-%02d", date.year, date.month, date.day);
}

void calendar_add_offset(struct buf *out, int64_t offset_ms)
{
    int minutes = abs((int)(offset_ms / MS_PER_MINUTE));
    buf_printf(out, "%c%02d:%02d", offset_ms < 0 ? '-' : '+', minutes / 60, minutes % 60);
}
