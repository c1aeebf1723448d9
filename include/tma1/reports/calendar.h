/* Gregorian dates as days since 1970-01-01. */
#ifndef TMA1_REPORTS_CALENDAR_H
#define TMA1_REPORTS_CALENDAR_H

#include "tma1/base/buf.h"
#include "tma1/base/clock.h"

struct date {
    int year;
    int month; /* 1 to 12 */
    int day;   /* 1 to 31 */
};

/* The greatest multiple of `width` that is not above `value`, also before 1970. */
int64_t calendar_floor(int64_t value, int64_t width);
int64_t calendar_day_of(int64_t ms);
struct date calendar_date(int64_t day);
/* 0 for Sunday. */
int calendar_weekday(int64_t day);
/* Reads exactly YYYY-MM-DD. */
bool calendar_parse(struct str text, int64_t *day);
/* Append "2026-01-02" and "+05:30". */
void calendar_add_date(struct buf *out, int64_t day);
void calendar_add_offset(struct buf *out, int64_t offset_ms);

#endif
