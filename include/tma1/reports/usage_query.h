/* What a usage report is asked for. The command and the route check it with the same code. */
#ifndef TMA1_REPORTS_USAGE_QUERY_H
#define TMA1_REPORTS_USAGE_QUERY_H

#include "tma1/reports/filter.h"
#include "tma1/reports/zone.h"

enum usage_key {
    USAGE_HOUR,
    USAGE_DAY,
    USAGE_WEEK,
    USAGE_MONTH,
    USAGE_AGENT,
    USAGE_MODEL,
    USAGE_PROJECT,
    USAGE_BRANCH,
    USAGE_SESSION,
    USAGE_HOST,
    USAGE_USER,
    USAGE_SUBAGENT,
    USAGE_PURPOSE,
    USAGE_KEY_COUNT,
};

enum usage_option {
    USAGE_OPTION_BY,
    USAGE_OPTION_SINCE,
    USAGE_OPTION_UNTIL,
    USAGE_OPTION_TIMEZONE,
    USAGE_OPTION_AGENT,
    USAGE_OPTION_PROJECT,
    USAGE_OPTION_MODEL,
    USAGE_OPTION_COUNT,
};

/* As flags, parameters and JSON members spell them. */
extern const char *const usage_key_names[USAGE_KEY_COUNT];
extern const char *const usage_option_names[USAGE_OPTION_COUNT];

struct usage_query {
    enum usage_key by[USAGE_KEY_COUNT]; /* at least one, none twice */
    size_t by_count;
    struct zone *zone;
    struct filter filter;
};

/* An empty option takes its default. Leaves nothing to release on failure. */
int usage_query_parse(struct usage_query *query, const struct str options[USAGE_OPTION_COUNT],
                      struct error *err);
void usage_query_release(struct usage_query *query);

bool usage_query_groups_by(const struct usage_query *query, enum usage_key key);
bool usage_query_groups_by_time(const struct usage_query *query);
bool usage_key_is_time(enum usage_key key);

#endif
