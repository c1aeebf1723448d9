/* Time zones, without the C library's process-wide TZ. A loaded zone is for any thread. */
#ifndef TMA1_REPORTS_ZONE_H
#define TMA1_REPORTS_ZONE_H

#include "tma1/base/error.h"
#include "tma1/base/str.h"

struct zone;

/* `name` is UTC, an offset east of it (+05:30), an IANA name, a POSIX TZ rule, or `localtime`
 * for the machine's own. It is never a path. NULL on failure. */
struct zone *zone_load(struct str name, struct error *err);
void zone_free(struct zone *zone);
const char *zone_name(const struct zone *zone);
/* This process's zone, from TZ or else /etc/localtime, as a name that means the same to another
 * process. Owned by the caller. */
char *zone_local_name(void);

/* What to add to an instant to get local time, in milliseconds. */
int64_t zone_offset(const struct zone *zone, int64_t ms);
/* The first instant after `ms` at which the offset may change, or INT64_MAX. */
int64_t zone_next_change(const struct zone *zone, int64_t ms);
/* The first instant of a local day, counted from 1970-01-01; of the next day if it was skipped. */
int64_t zone_day_start(const struct zone *zone, int64_t day);
/* Reads YYYY-MM-DD, "today", "yesterday", or "7d" for 7 days ago. An error names it as `what`. */
int zone_parse_day(const struct zone *zone, const char *what, struct str text, int64_t *day,
                   struct error *err);

#endif
