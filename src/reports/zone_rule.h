/* A POSIX TZ rule, such as CET-1CEST,M3.5.0,M10.5.0/3, with the extensions of RFC 8536. */
#ifndef TMA1_REPORTS_ZONE_RULE_H
#define TMA1_REPORTS_ZONE_RULE_H

#include "tma1/base/str.h"

enum rule_date_form {
    RULE_WEEKDAY_OF_MONTH, /* Mm.w.d */
    RULE_DAY_WITHOUT_LEAP, /* Jn: from 1, never counting 29 February */
    RULE_DAY_OF_YEAR,      /* n: from 0 */
};

struct rule_date {
    enum rule_date_form form;
    int month;
    int week; /* 5 is the last */
    int day;
    int64_t time_ms; /* by the clock in force before the change */
};

/* Offsets are milliseconds east of UTC. A zeroed rule is UTC. */
struct zone_rule {
    int64_t standard_offset;
    bool has_daylight;
    int64_t daylight_offset;
    struct rule_date daylight_start;
    struct rule_date daylight_end;
};

bool zone_rule_parse(struct str text, struct zone_rule *rule);
/* As zone_offset and zone_next_change. */
int64_t zone_rule_offset(const struct zone_rule *rule, int64_t ms);
int64_t zone_rule_next_change(const struct zone_rule *rule, int64_t ms);

#endif
