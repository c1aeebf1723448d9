#include "usage_sql.h"

#include "tma1/reports/calendar.h"
#include "tma1/store/sql.h"

#include <stdio.h>

/* The store sums whole local hours or days this far back. Older rows come by the quarter hour,
 * which gives the same report, a little more slowly. */
#define SLOT_HISTORY_MS (MS_PER_DAY * 366 * 5)
#define SLOT_MAX_STRETCHES 32

static struct str column_of(enum usage_key key)
{
    char name[64];
    (void)snprintf(name, sizeof(name), "reports/usage#%s", usage_key_names[key]);
    return sql_text(name);
}

static void add_listed(struct buf *list, struct str item)
{
    if (list->len > 0)
        buf_add_cstr(list, ", ");
    buf_add_str(list, item);
}

static void add_slot(struct buf *out, const struct zone *zone, int64_t width, int64_t now_ms)
{
    int64_t starts[SLOT_MAX_STRETCHES];
    size_t count = 0;
    int64_t horizon = now_ms + MS_PER_DAY;
    int64_t end = now_ms - SLOT_HISTORY_MS;
    for (; count < SLOT_MAX_STRETCHES && end < horizon; end = zone_next_change(zone, end))
        starts[count++] = end;

    struct buf stretches = BUF_INIT;
    while (count > 0) {
        int64_t start = starts[--count];
        int64_t offset = zone_offset(zone, start);
        int64_t edge = calendar_floor(start + offset, width) + width - offset;
        buf_add_char(&stretches, '\n');
        SQL_RENDER(&stretches, "reports/usage#slot_stretch", SQL_ARG_INT("start", start),
                   SQL_ARG_INT("edge", edge), SQL_ARG_INT("width", width));
    }
    SQL_RENDER(out, "reports/usage#slot", SQL_ARG_INT("end", end < horizon ? end : horizon),
               SQL_ARG_FRAGMENT("stretches", buf_str(&stretches)));
    buf_release(&stretches);
}

/* The rollup serves every key but two, which only single calls have. */
static void add_source(struct buf *out, const struct usage_query *query)
{
    if (!usage_query_groups_by(query, USAGE_SUBAGENT) &&
        !usage_query_groups_by(query, USAGE_PURPOSE)) {
        filter_add_usage_source(out, &query->filter);
        return;
    }
    struct buf rollup = BUF_INIT, range = BUF_INIT;
    filter_add_usage_source(&rollup, &query->filter);
    filter_add_conditions(&range, &query->filter, FILTER_TIME);
    SQL_RENDER(out, "reports/usage#single_calls", SQL_ARG_FRAGMENT("rollup", buf_str(&rollup)),
               SQL_ARG_FRAGMENT("range", buf_str(&range)));
    buf_release(&rollup);
    buf_release(&range);
}

void usage_sql_sums(struct buf *out, const struct usage_query *query, struct str conditions,
                    int64_t now_ms)
{
    struct buf keys = BUF_INIT, groups = BUF_INIT, source = BUF_INIT;
    if (usage_query_groups_by_time(query)) {
        int64_t width = usage_query_groups_by(query, USAGE_HOUR) ? MS_PER_HOUR : MS_PER_DAY;
        add_slot(&keys, query->zone, width, now_ms);
        add_listed(&groups, sql_text("reports/usage#slot_name"));
    }
    for (size_t i = 0; i < query->by_count; i++) {
        if (usage_key_is_time(query->by[i]))
            continue;
        add_listed(&keys, column_of(query->by[i]));
        add_listed(&groups, column_of(query->by[i]));
    }
    add_source(&source, query);
    SQL_RENDER(out, "reports/usage#sums", SQL_ARG_FRAGMENT("source", buf_str(&source)),
               SQL_ARG_FRAGMENT("keys", buf_str(&keys)), SQL_ARG_FRAGMENT("conditions", conditions),
               SQL_ARG_FRAGMENT("groups", buf_str(&groups)));
    buf_release(&keys);
    buf_release(&groups);
    buf_release(&source);
}
