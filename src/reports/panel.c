#include "tma1/reports/panel.h"

#include "panel_sql.h"

#include "tma1/base/clock.h"
#include "tma1/store/reads.h"
#include "tma1/store/sql.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STATEMENT_NAME_SIZE 96

struct panel {
    struct store *store;
    struct str statement;
    struct buf form;
    char *database;
    struct filter filter;
    struct raw_tables tables;
    struct panel_sql sql;
    panel_done done;
    void *arg;
};

static bool is_word(struct str text)
{
    for (size_t i = 0; i < text.len; i++) {
        if ((text.ptr[i] < 'a' || text.ptr[i] > 'z') && text.ptr[i] != '_')
            return false;
    }
    return text.len > 0 && text.len < STATEMENT_NAME_SIZE / 3;
}

static bool name_statement(struct str name, char statement[STATEMENT_NAME_SIZE])
{
    struct str file = STR_EMPTY;
    str_split(&name, '/', &file);
    (void)snprintf(statement, STATEMENT_NAME_SIZE, "panels/%.*s#%.*s", STR_ARG(file),
                   STR_ARG(name));
    return is_word(file) && is_word(name) && !str_is(file, "parts");
}

bool panel_exists(struct str name)
{
    char statement[STATEMENT_NAME_SIZE];
    return name_statement(name, statement) && sql_exists(statement);
}

static void finish(struct panel *panel, struct str json, const struct error *failure)
{
    panel->done(json, failure, panel->arg);
    buf_release(&panel->form);
    buf_release(&panel->sql.text);
    filter_release(&panel->filter);
    raw_tables_release(&panel->tables);
    free(panel->database);
    free(panel);
}

static void write_ignored(struct writer *out, const struct panel *panel)
{
    unsigned ignored = panel->sql.is_filtered ? ~panel->sql.applied : 0;
    write_open(out, "ignores", '[');
    if (panel->filter.project.len > 0 && (ignored & FILTER_PROJECT))
        write_text(out, NULL, STR("project"));
    if (panel->filter.models.len > 0 && (ignored & FILTER_MODEL))
        write_text(out, NULL, STR("model"));
    write_close(out, ']');
}

static void answer(struct panel *panel, struct str body)
{
    struct writer out = {0};
    write_open(&out, NULL, '{');
    result_write_objects(&out, "rows", body);
    if (panel->sql.has_buckets)
        write_int(&out, "bucket_ms", panel->filter.bucket_ms);
    write_bool(&out, "missing", panel->sql.lacks_table);
    write_ignored(&out, panel);
    write_close(&out, '}');
    finish(panel, buf_str(&out.text), NULL);
    buf_release(&out.text);
}

static void on_rows(const struct str bodies[], const struct error *failure, void *panel)
{
    if (failure)
        finish(panel, STR_EMPTY, failure);
    else
        answer(panel, bodies[0]);
}

static void on_columns(const struct str bodies[], const struct error *failure, void *arg)
{
    struct panel *panel = arg;
    if (failure) {
        finish(panel, STR_EMPTY, failure);
        return;
    }
    raw_tables_read(&panel->tables, bodies[0]);
    panel_sql_write(&panel->sql, panel->statement);
    if (panel->sql.lacks_table)
        answer(panel, STR_EMPTY);
    else
        store_read_all(panel->store, &panel->sql.text, 1, on_rows, panel);
}

static void on_filter(const struct error *failure, void *arg)
{
    struct panel *panel = arg;
    if (failure) {
        finish(panel, STR_EMPTY, failure);
        return;
    }
    panel_sql_write(&panel->sql, panel->statement);
    struct buf query = BUF_INIT;
    raw_tables_add_query(&query, &panel->tables, panel->database);
    store_read_all(panel->store, &query, 1, on_columns, panel);
    buf_release(&query);
}

static struct str statement_for(struct store *store, struct str name)
{
    char statement[STATEMENT_NAME_SIZE];
    (void)snprintf(statement, sizeof(statement), "builtin/panels#%.*s", STR_ARG(name));
    if (strcmp(store_status(store).engine, "builtin") != 0 || !sql_exists(statement))
        name_statement(name, statement);
    return sql_text(statement);
}

void panel_run(struct store *store, struct str name, struct str form, struct filter *filter,
               panel_done done, void *arg)
{
    struct panel *panel = xmalloc(sizeof(*panel));
    *panel = (struct panel){
        .store = store,
        .statement = statement_for(store, name),
        .database = str_dup(str_of(store_status(store).database)),
        .filter = *filter,
        .done = done,
        .arg = arg,
    };
    *filter = (struct filter){0};
    buf_add_str(&panel->form, form);
    panel->sql = (struct panel_sql){
        .form = buf_str(&panel->form),
        .filter = &panel->filter,
        .tables = &panel->tables,
        .database = panel->database,
        .now_ms = clock_now_ms(),
    };
    if (panel->filter.project.len > 0)
        filter_load(&panel->filter, store, on_filter, panel);
    else
        on_filter(NULL, panel);
}
