#include "tma1/reports/usage_query.h"

#include "tma1/base/text.h"
#include "tma1/reports/calendar.h"

#include <stdlib.h>

#define OPTION_MAX_BYTES 4096
/* The arguments for quoting a bad value with "%.*s". */
#define SHOWN(value) STR_ARG(text_cut(value, 100))

const char *const usage_key_names[USAGE_KEY_COUNT] = {
    [USAGE_HOUR] = "hour",       [USAGE_DAY] = "day",       [USAGE_WEEK] = "week",
    [USAGE_MONTH] = "month",     [USAGE_AGENT] = "agent",   [USAGE_MODEL] = "model",
    [USAGE_PROJECT] = "project", [USAGE_BRANCH] = "branch", [USAGE_SESSION] = "session",
    [USAGE_HOST] = "host",       [USAGE_USER] = "user",     [USAGE_SUBAGENT] = "subagent",
    [USAGE_PURPOSE] = "purpose",
};

const char *const usage_option_names[USAGE_OPTION_COUNT] = {
    [USAGE_OPTION_BY] = "by",       [USAGE_OPTION_SINCE] = "since",
    [USAGE_OPTION_UNTIL] = "until", [USAGE_OPTION_TIMEZONE] = "timezone",
    [USAGE_OPTION_AGENT] = "agent", [USAGE_OPTION_PROJECT] = "project",
    [USAGE_OPTION_MODEL] = "model",
};

bool usage_key_is_time(enum usage_key key)
{
    return key == USAGE_HOUR || key == USAGE_DAY || key == USAGE_WEEK || key == USAGE_MONTH;
}

bool usage_query_groups_by(const struct usage_query *query, enum usage_key key)
{
    for (size_t i = 0; i < query->by_count; i++) {
        if (query->by[i] == key)
            return true;
    }
    return false;
}

bool usage_query_groups_by_time(const struct usage_query *query)
{
    for (size_t i = 0; i < query->by_count; i++) {
        if (usage_key_is_time(query->by[i]))
            return true;
    }
    return false;
}

/* Takes the next item of a comma list, passing over empty ones. */
static bool next_item(struct str *list, struct str *item)
{
    while (str_split(list, ',', item)) {
        *item = str_trim(*item);
        if (item->len > 0)
            return true;
    }
    return false;
}

static int unknown_key(struct str name, struct error *err)
{
    struct buf choices = BUF_INIT;
    for (size_t i = 0; i < USAGE_KEY_COUNT; i++)
        buf_printf(&choices, "%s%s", i > 0 ? ", " : "", usage_key_names[i]);
    error_set(err, "cannot group by '%.*s'; the choices are %s", SHOWN(name), buf_cstr(&choices));
    buf_release(&choices);
    return -1;
}

static int parse_keys(struct usage_query *query, struct str list, struct error *err)
{
    struct str name;
    while (next_item(&list, &name)) {
        enum usage_key key = 0;
        while (key < USAGE_KEY_COUNT && !str_is_nocase(name, usage_key_names[key]))
            key++;
        if (key == USAGE_KEY_COUNT)
            return unknown_key(name, err);
        if (!usage_query_groups_by(query, key))
            query->by[query->by_count++] = key;
    }
    if (query->by_count == 0)
        query->by[query->by_count++] = USAGE_DAY;
    return 0;
}

static int parse_zone(struct usage_query *query, struct str name, struct error *err)
{
    char *local_name = zone_local_name();
    query->zone = zone_load(str_or(name, str_of(local_name)), err);
    free(local_name);
    if (!query->zone)
        return name.len > 0 ? -1 : error_wrap(err, "cannot use the local time zone");
    int64_t now = clock_now_ms();
    int64_t next_change = zone_next_change(query->zone, now);
    if (zone_offset(query->zone, now) % MS_PER_QUARTER_HOUR != 0 ||
        zone_offset(query->zone, next_change == INT64_MAX ? now : next_change) %
                MS_PER_QUARTER_HOUR !=
            0)
        return error_set(err, "time zone '%s' is not a whole number of quarter hours from UTC",
                         zone_name(query->zone));
    return 0;
}

static int parse_dates(struct usage_query *query, struct str since, struct str until,
                       struct error *err)
{
    int64_t first = INT64_MIN, last = INT64_MAX;
    if ((since.len > 0 && zone_parse_day(query->zone, "since", since, &first, err) < 0) ||
        (until.len > 0 && zone_parse_day(query->zone, "until", until, &last, err) < 0))
        return -1;
    if (first > last)
        return error_set(err, "since '%.*s' is after until '%.*s'", SHOWN(since), SHOWN(until));
    query->filter.from_ms = since.len > 0 ? zone_day_start(query->zone, first) : INT64_MIN;
    query->filter.before_ms = until.len > 0 ? zone_day_start(query->zone, last + 1) : INT64_MAX;
    return 0;
}

int usage_query_parse(struct usage_query *query, const struct str options[USAGE_OPTION_COUNT],
                      struct error *err)
{
    *query = (struct usage_query){0};
    for (size_t i = 0; i < USAGE_OPTION_COUNT; i++) {
        if (options[i].len > OPTION_MAX_BYTES)
            return error_set(err, "%s is longer than %d bytes", usage_option_names[i],
                             OPTION_MAX_BYTES);
    }
    if (parse_keys(query, options[USAGE_OPTION_BY], err) < 0 ||
        parse_zone(query, options[USAGE_OPTION_TIMEZONE], err) < 0 ||
        parse_dates(query, options[USAGE_OPTION_SINCE], options[USAGE_OPTION_UNTIL], err) < 0 ||
        filter_set_agents(&query->filter, options[USAGE_OPTION_AGENT], err) < 0) {
        usage_query_release(query);
        return -1;
    }
    filter_set_models(&query->filter, options[USAGE_OPTION_MODEL]);
    buf_add_str(&query->filter.project, options[USAGE_OPTION_PROJECT]);
    return 0;
}

void usage_query_release(struct usage_query *query)
{
    zone_free(query->zone);
    filter_release(&query->filter);
    *query = (struct usage_query){0};
}
