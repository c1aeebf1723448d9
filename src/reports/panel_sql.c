#include "panel_sql.h"

#include "tma1/base/clock.h"
#include "tma1/http/form.h"
#include "tma1/store/sql.h"

#include <stdio.h>
#include <string.h>

#define SPAN_COLUMN "span.\""
#define IDS_MAX 500

static const struct {
    const char *name;
    unsigned parts;
} filters[] = {
    {"filter", FILTER_ALL},
    {"timeless_filter", FILTER_ALL & ~FILTER_TIME},
    {"tool_filter", FILTER_ALL & ~FILTER_MODEL},
    {"session_filter", FILTER_ACTIVE | FILTER_PROJECT | FILTER_AGENT},
    {"raw_filter", FILTER_AGENT},
};

static const struct {
    const char *name;
    int64_t ago_ms;
} instants[] = {
    {"now", 0},
    {"five_minutes_ago", 5 * MS_PER_MINUTE},
    {"hour_ago", MS_PER_HOUR},
    {"day_ago", MS_PER_DAY},
    {"week_ago", 7 * MS_PER_DAY},
};

static const struct {
    const char *name;
    const char *table;
} raw_tables[] = {
    {"logs_table", "opentelemetry_logs"},
    {"operations_table", "opentelemetry_traces_operations"},
};

static const char *const numbers[] = {"skip", "threshold", NULL};

static void add_statement(struct panel_sql *sql, struct str statement);

static void add_text(struct panel_sql *sql, struct str text)
{
    sql_add_value(&sql->text, &(struct sql_value){.type = SQL_TEXT, .text = text});
}

static void add_bucket(struct panel_sql *sql)
{
    sql->has_buckets = true;
    filter_add_bucket(&sql->text, sql->filter);
}

static void add_usage(struct panel_sql *sql)
{
    filter_add_usage_source(&sql->text, sql->filter);
}

static bool has_whole_quarters(const struct filter *filter)
{
    return filter->bucket_ms % MS_PER_QUARTER_HOUR == 0 &&
           filter->offset_ms % MS_PER_QUARTER_HOUR == 0;
}

/* The rollup serves only buckets that are made of its quarter hours. */
static void add_bucketed_usage(struct panel_sql *sql)
{
    bool fits = has_whole_quarters(sql->filter);
    add_statement(sql, sql_text(fits ? "panels/parts#usage_in_range" : "panels/parts#calls"));
}

/* A width of time that no bucket's edge cuts. */
static void add_slot_ms(struct panel_sql *sql)
{
    buf_add_int(&sql->text, has_whole_quarters(sql->filter) ? MS_PER_QUARTER_HOUR : 1);
}

static void add_nano_range(struct panel_sql *sql)
{
    SQL_RENDER(&sql->text, "panels/parts#nano_bounds",
               SQL_ARG_INT("from", clock_nanoseconds(sql->filter->from_ms)),
               SQL_ARG_INT("before", clock_nanoseconds(sql->filter->before_ms)));
}

static void add_database(struct panel_sql *sql)
{
    add_text(sql, str_of(sql->database));
}

static void add_ids(struct panel_sql *sql)
{
    struct buf list = BUF_INIT, values = BUF_INIT;
    form_get(sql->form, "ids", &list);
    struct str rest = buf_str(&list), id;
    sql_add_to_list(&values, STR_EMPTY); /* a list may not be empty */
    for (size_t i = 0; i < IDS_MAX && str_split(&rest, '\n', &id); i++)
        sql_add_to_list(&values, id);
    buf_add_str(&sql->text, buf_str(&values));
    buf_release(&list);
    buf_release(&values);
}

/* The table is made ahead of time, with only a few of its columns. */
static bool has_spans(struct panel_sql *sql)
{
    return raw_column_named(raw_tables_find(sql->tables, STR("opentelemetry_traces")),
                            STR("span_id")) != NULL;
}

/* What senders wrote, in logs or on spans. Either table will do. */
static void add_texts(struct panel_sql *sql)
{
    bool has_logs = raw_tables_find(sql->tables, STR("opentelemetry_logs")) != NULL;
    const char *part = "panels/parts#log_texts";
    if (has_spans(sql))
        part = has_logs ? "panels/parts#all_texts" : "panels/parts#span_texts";
    add_statement(sql, sql_text(part));
}

static const struct {
    const char *name;
    void (*add)(struct panel_sql *sql);
} computed[] = {
    {"bucket", add_bucket},
    {"usage", add_usage},
    {"bucketed_usage", add_bucketed_usage},
    {"slot_ms", add_slot_ms},
    {"nano_range", add_nano_range},
    {"database", add_database},
    {"ids", add_ids},
    {"texts", add_texts},
    {"points", panel_sql_add_points},
};

/* Returns false when `name` is in none of the tables above. */
static bool add_known(struct panel_sql *sql, struct str name)
{
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        if (str_is(name, filters[i].name)) {
            filter_add_conditions(&sql->text, sql->filter, filters[i].parts);
            sql->is_filtered = true;
            sql->applied |= filters[i].parts;
            return true;
        }
    }
    for (size_t i = 0; i < COUNT_OF(instants); i++) {
        if (str_is(name, instants[i].name)) {
            buf_add_int(&sql->text, sql->now_ms - instants[i].ago_ms);
            return true;
        }
    }
    for (size_t i = 0; i < COUNT_OF(raw_tables); i++) {
        if (str_is(name, raw_tables[i].name)) {
            if (!raw_tables_find(sql->tables, str_of(raw_tables[i].table)))
                sql->lacks_table = true;
            buf_add_cstr(&sql->text, raw_tables[i].table);
            return true;
        }
    }
    for (size_t i = 0; i < COUNT_OF(computed); i++) {
        if (str_is(name, computed[i].name)) {
            computed[i].add(sql);
            return true;
        }
    }
    return false;
}

static void add_parameter(struct panel_sql *sql, struct str name)
{
    if (add_known(sql, name))
        return;
    char part[96];
    (void)snprintf(part, sizeof(part), "panels/parts#%.*s", STR_ARG(name));
    const char *field = strchr(part, '#') + 1;
    if (sql_exists(part)) {
        add_statement(sql, sql_text(part));
    } else if (str_is_any(name, numbers)) {
        buf_add_int(&sql->text, form_int(sql->form, field, 0, 0, INT32_MAX));
    } else {
        struct buf value = BUF_INIT;
        form_get(sql->form, field, &value);
        add_text(sql, str_trim(buf_str(&value)));
        buf_release(&value);
    }
}

static void add_span_column(struct panel_sql *sql, struct str name)
{
    const struct raw_column *columns = raw_tables_find(sql->tables, STR("opentelemetry_traces"));
    const struct raw_column *column = raw_column_named(columns, name);
    if (!has_spans(sql))
        sql->lacks_table = true;
    struct buf quoted = BUF_INIT;
    sql_add_name(&quoted, name);
    if (!column)
        buf_add_str(&sql->text, sql_text("panels/parts#absent_column"));
    else if (column->is_json)
        SQL_RENDER(&sql->text, "panels/parts#json_column",
                   SQL_ARG_FRAGMENT("column", buf_str(&quoted)));
    else
        buf_add_str(&sql->text, buf_str(&quoted));
    buf_release(&quoted);
}

/* `text` is a piece of a statement in sql/, never what a user wrote. */
static void add_plain(struct panel_sql *sql, struct str text)
{
    struct str after, name;
    while (str_after(text, SPAN_COLUMN, &after)) {
        buf_add_str(&sql->text, str_head(text, text.len - after.len - strlen(SPAN_COLUMN)));
        str_split(&after, '"', &name);
        add_span_column(sql, name);
        text = after;
    }
    buf_add_str(&sql->text, text);
}

static void add_statement(struct panel_sql *sql, struct str statement)
{
    struct str before, name;
    while (sql_next_parameter(&statement, &before, &name)) {
        add_plain(sql, before);
        add_parameter(sql, name);
    }
    add_plain(sql, statement);
}

void panel_sql_write(struct panel_sql *sql, struct str statement)
{
    buf_clear(&sql->text);
    sql->lacks_table = false;
    add_statement(sql, statement);
}
