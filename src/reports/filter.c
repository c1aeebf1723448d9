#include "tma1/reports/filter.h"

#include "tma1/base/clock.h"
#include "tma1/base/text.h"
#include "tma1/http/form.h"
#include "tma1/reports/agent_names.h"
#include "tma1/store/reads.h"
#include "tma1/store/sql.h"

#include <stdlib.h>

#define VALUE_MAX_BYTES 4096
#define LATEST_MS INT64_C(32503680000000) /* the year 3000 */
#define OFFSET_MAX_MINUTES 1440
#define BUCKETS_MAX 10000

static const struct {
    int64_t longest_range_ms;
    int64_t bucket_ms;
} buckets[] = {
    {45 * MS_PER_MINUTE, MS_PER_MINUTE},  {2 * MS_PER_DAY, 5 * MS_PER_MINUTE},
    {8 * MS_PER_DAY, 15 * MS_PER_MINUTE}, {32 * MS_PER_DAY, MS_PER_HOUR},
    {62 * MS_PER_DAY, 2 * MS_PER_HOUR},
};

void filter_release(struct filter *filter)
{
    buf_release(&filter->agents);
    buf_release(&filter->models);
    buf_release(&filter->project);
    projects_release(&filter->projects);
    *filter = (struct filter){0};
}

static void add_item(struct buf *list, struct str item)
{
    if (list->len > 0)
        buf_add_char(list, ',');
    buf_add_str(list, item);
}

int filter_set_agents(struct filter *filter, struct str list, struct error *err)
{
    bool all = false;
    struct str name;
    buf_clear(&filter->agents);
    while (str_split(&list, ',', &name)) {
        if (str_trim(name).len == 0)
            continue;
        const char *source = agent_source_named(str_trim(name), err);
        if (!source)
            return -1;
        all = all || source[0] == '\0';
        add_item(&filter->agents, str_of(source));
    }
    if (all)
        buf_clear(&filter->agents);
    return 0;
}

void filter_set_models(struct filter *filter, struct str list)
{
    struct str model;
    buf_clear(&filter->models);
    while (str_split(&list, ',', &model)) {
        if (str_trim(model).len > 0)
            add_item(&filter->models, str_trim(model));
    }
}

static int read_value(struct str form, const char *name, struct buf *value, struct error *err)
{
    if (form_get(form, name, value) > 1)
        return error_set(err, "'%s' is given more than once", name);
    if (value->len > VALUE_MAX_BYTES)
        return error_set(err, "%s is longer than %d bytes", name, VALUE_MAX_BYTES);
    return 0;
}

/* A bad bound is refused: its default, all time, would pass for an answer. */
static int read_instant(struct str form, const char *name, int64_t *ms, struct error *err)
{
    struct buf value = BUF_INIT;
    int rc = read_value(form, name, &value, err);
    if (rc == 0 && value.len > 0 &&
        (!str_to_int(buf_str(&value), ms) || *ms < 0 || *ms > LATEST_MS))
        rc = error_set(err, "%s '%.*s' is not a time; write milliseconds since 1970", name,
                       STR_ARG(text_cut(buf_str(&value), 100)));
    buf_release(&value);
    return rc;
}

static int64_t choose_bucket(const struct filter *filter, struct str form)
{
    if (filter->from_ms == INT64_MIN)
        return form_int(form, "bucket", MS_PER_DAY, MS_PER_HOUR, 366 * MS_PER_DAY);
    int64_t end = filter->before_ms == INT64_MAX ? clock_now_ms() : filter->before_ms;
    int64_t range = end - filter->from_ms;
    int64_t suited = MS_PER_DAY;
    for (size_t i = COUNT_OF(buckets); i > 0 && range <= buckets[i - 1].longest_range_ms; i--)
        suited = buckets[i - 1].bucket_ms;
    int64_t least = range / BUCKETS_MAX > MS_PER_MINUTE ? range / BUCKETS_MAX : MS_PER_MINUTE;
    return form_int(form, "bucket", suited, least, 366 * MS_PER_DAY);
}

static int read_fields(struct filter *filter, struct str form, struct buf *value, struct error *err)
{
    if (read_instant(form, "from", &filter->from_ms, err) < 0 ||
        read_instant(form, "to", &filter->before_ms, err) < 0 ||
        read_value(form, "project", &filter->project, err) < 0 ||
        read_value(form, "agent", value, err) < 0 ||
        filter_set_agents(filter, buf_str(value), err) < 0 ||
        read_value(form, "model", value, err) < 0)
        return -1;
    if (filter->from_ms > filter->before_ms)
        return error_set(err, "'from' is after 'to'");
    filter_set_models(filter, buf_str(value));
    filter->bucket_ms = choose_bucket(filter, form);
    filter->offset_ms =
        form_int(form, "offset", 0, -OFFSET_MAX_MINUTES, OFFSET_MAX_MINUTES) * MS_PER_MINUTE;
    return 0;
}

int filter_parse(struct filter *filter, struct str form, struct error *err)
{
    *filter = (struct filter){.from_ms = INT64_MIN, .before_ms = INT64_MAX};
    struct buf value = BUF_INIT;
    int rc = read_fields(filter, form, &value, err);
    buf_release(&value);
    if (rc < 0)
        filter_release(filter);
    return rc;
}

struct loading {
    struct filter *filter;
    filter_loaded done;
    void *arg;
};

static void roots_read(const struct str bodies[], const struct error *failure, void *arg)
{
    struct loading loading = *(struct loading *)arg;
    free(arg);
    struct buf root = BUF_INIT;
    struct span cell;
    struct span_cursor rows = result_rows(failure ? STR_EMPTY : bodies[0]);
    while (result_next_row(&rows, &cell, 1)) {
        buf_clear(&root);
        span_add_text(&root, cell, SIZE_MAX);
        projects_add(&loading.filter->projects, buf_str(&root));
    }
    buf_release(&root);
    loading.done(failure, loading.arg);
}

void filter_load(struct filter *filter, struct store *store, filter_loaded done, void *arg)
{
    struct loading *loading = xmalloc(sizeof(*loading));
    *loading = (struct loading){filter, done, arg};
    struct buf sql = BUF_INIT;
    buf_add_str(&sql, sql_text("reports/filter#roots"));
    store_read_all(store, &sql, 1, roots_read, loading);
    buf_release(&sql);
}
