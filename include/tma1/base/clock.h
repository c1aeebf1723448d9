/* Time. Instants are milliseconds since 1970 UTC unless their name says otherwise. */
#ifndef TMA1_BASE_CLOCK_H
#define TMA1_BASE_CLOCK_H

#include "tma1/base/arena.h"

#define MS_PER_SECOND INT64_C(1000)
#define MS_PER_MINUTE (60 * MS_PER_SECOND)
#define MS_PER_QUARTER_HOUR (15 * MS_PER_MINUTE)
#define MS_PER_HOUR (60 * MS_PER_MINUTE)
#define MS_PER_DAY (24 * MS_PER_HOUR)
#define NS_PER_MS INT64_C(1000000)

#define CLOCK_TEXT_SIZE 40
#define CLOCK_DATE_LENGTH 10 /* of "2026-01-02" */

int64_t clock_now_ms(void);
/* A clock that never jumps, for measuring intervals. */
int64_t clock_steady_ms(void);

/* An instant in nanoseconds, kept between 0 and INT64_MAX. */
int64_t clock_nanoseconds(int64_t ms);

/* Days since 1970-01-01 of a Gregorian date. Returns false when there is no such date. */
bool clock_days_of_date(int year, int month, int day, int64_t *days);
/* Reads RFC 3339, also with a space for the T, or no zone, which means UTC. */
bool clock_parse(struct str text, int64_t *ms);
/* Writes "2026-01-02T03:04:05.678Z". */
void clock_format(int64_t ms, char out[CLOCK_TEXT_SIZE]);

enum clock_style {
    CLOCK_DATE,        /* "2026-01-02" */
    CLOCK_MINUTE,      /* "2026-01-02 03:04" */
    CLOCK_TIME_OF_DAY, /* "03:04" */
};

/* In this process's time zone. The text lives in `arena`. */
const char *clock_local(struct arena *arena, int64_t ms, enum clock_style style);

#endif
