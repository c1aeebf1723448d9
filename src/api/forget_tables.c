/* Tables and columns come from the store's catalogue, since OTLP adds them as it arrives. */
#include "forget_tables.h"

#include "tma1/base/map.h"
#include "tma1/store/result.h"

#include <stdlib.h>

#define LOGS_TABLE "opentelemetry_logs"
#define REVIEWS_TABLE "tma1_prompt_insights"

/* One table's condition, while it is put together. */
struct search {
    struct forget_tables *tables;
    struct map columns; /* "<table>/<column>" */
    struct buf ids;     /* a list of literals */
    struct str table;
    struct buf condition;
};

void forget_tables_ask(struct buf queries[FORGET_CATALOGUE_QUERIES], struct str database)
{
    SQL_RENDER(&queries[0], "privacy/forget#tables", SQL_ARG_TEXT("database", database));
    SQL_RENDER(&queries[1], "privacy/forget#columns", SQL_ARG_TEXT("database", database));
}

static struct str column_key(struct search *search, struct str table, struct str column)
{
    return arena_printf(&search->tables->arena, "%.*s/%.*s", STR_ARG(table), STR_ARG(column));
}

static bool has_column(struct search *search, struct str column)
{
    return map_get(&search->columns, column_key(search, search->table, column)) != NULL;
}

/* No name that gets here holds a quote. */
static struct sql_arg name_arg(struct search *search, const char *parameter, struct str name)
{
    return SQL_ARG_FRAGMENT(parameter,
                            arena_printf(&search->tables->arena, "\"%.*s\"", STR_ARG(name)));
}

static struct buf *next_choice(struct search *search)
{
    if (search->condition.len > 0)
        buf_add_cstr(&search->condition, " OR ");
    return &search->condition;
}

static void match_column(struct search *search, struct str column)
{
    if (has_column(search, column))
        SQL_RENDER(next_choice(search), "privacy/forget#is_listed",
                   name_arg(search, "column", column),
                   SQL_ARG_FRAGMENT("ids", buf_str(&search->ids)));
}

static void match_attribute(struct search *search, struct str column, const char *key)
{
    SQL_RENDER(next_choice(search), "privacy/forget#has_attribute",
               name_arg(search, "column", column),
               SQL_ARG_TEXT("path", arena_printf(&search->tables->arena, "$.\"%s\"", key)),
               SQL_ARG_FRAGMENT("ids", buf_str(&search->ids)));
}

static void match_sessions(struct search *search)
{
    /* A trace that names no session is one itself. */
    static const char *const columns[] = {"session_id", "conversation_id", "thread_id", "trace_id",
                                          "resource_attributes.session.id"};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        match_column(search, str_of(columns[i]));
    bool is_logs = str_is(search->table, LOGS_TABLE) && has_column(search, STR("log_attributes"));
    for (const char *const *key = otlp_session_keys; *key; key++) {
        match_column(search, arena_printf(&search->tables->arena, "span_attributes.%s", *key));
        if (is_logs)
            match_attribute(search, STR("log_attributes"), *key);
    }
    if (is_logs)
        match_attribute(search, STR("resource_attributes"), "session.id");
}

static void match_folder(struct search *search, struct str folder)
{
    static const char *const columns[] = {"project_root", "tree", "root", "cwd"};
    struct forget_tables *tables = search->tables;
    struct buf owner = BUF_INIT;
    if (tables->is_shared)
        SQL_RENDER(&owner, "privacy/forget#owner", SQL_ARG_TEXT("host", tables->host),
                   SQL_ARG_TEXT("user", tables->user));
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        if (has_column(search, str_of(columns[i])))
            SQL_RENDER(
                next_choice(search), "privacy/forget#is_within",
                name_arg(search, "column", str_of(columns[i])),
                SQL_ARG_TEXT("folder", arena_printf(&tables->arena, "%.*s/", STR_ARG(folder))),
                SQL_ARG_INT("until_ms", tables->order->time_ms),
                SQL_ARG_FRAGMENT("owner", buf_str(&owner)));
    }
    buf_release(&owner);
}

static void add_condition(struct search *search)
{
    const struct forget_order *order = search->tables->order;
    if (search->ids.len > 0)
        match_sessions(search);
    struct str rest = str_starts(search->table, "tma1_") ? buf_str(&order->folders) : STR_EMPTY;
    for (struct str folder; str_split(&rest, '\0', &folder);)
        match_folder(search, folder);
    /* A review quotes prompts without saying whose they are. */
    if (str_is(search->table, REVIEWS_TABLE) && order->first_ms != 0 && !search->tables->is_shared)
        SQL_RENDER(next_choice(search), "privacy/forget#is_since",
                   SQL_ARG_INT("since_ms", order->first_ms),
                   SQL_ARG_INT("until_ms", order->time_ms));
}

static void add_table(struct search *search, bool is_append_only, size_t *capacity)
{
    struct forget_tables *tables = search->tables;
    buf_clear(&search->condition);
    add_condition(search);
    if (search->condition.len == 0)
        return;
    tables->items = xgrow(tables->items, capacity, tables->count + 1, sizeof(*tables->items));
    struct forget_table *table = &tables->items[tables->count++];
    *table = (struct forget_table){search->table};
    const struct sql_arg args[] = {
        name_arg(search, "table", search->table),
        SQL_ARG_FRAGMENT("condition", buf_str(&search->condition)),
    };
    sql_render(&table->count, "privacy/forget#count", args, COUNT_OF(args));
    if (tables->is_builtin || !is_append_only)
        sql_render(&table->removal,
                   is_append_only ? "privacy/forget#erase" : "privacy/forget#delete", args,
                   COUNT_OF(args));
}

void forget_tables_find(struct forget_tables *tables, const struct str replies[])
{
    static const char *const ours[] = {"tma1_", "opentelemetry_", NULL};
    struct arena *arena = &tables->arena;
    struct search search = {tables};
    struct str id;
    for (struct str rest = buf_str(&tables->order->sessions); str_split(&rest, '\0', &id);) {
        buf_add_cstr(&search.ids, search.ids.len > 0 ? "," : "");
        sql_add_value(&search.ids, &(struct sql_value){.type = SQL_TEXT, .text = id});
    }
    struct span cells[3];
    for (struct span_cursor rows = result_rows(replies[1]); result_next_row(&rows, cells, 2);)
        map_put(&search.columns, column_key(&search, span_raw(cells[0]), span_raw(cells[1])),
                tables);
    size_t capacity = 0;
    for (struct span_cursor rows = result_rows(replies[0]); result_next_row(&rows, cells, 3);) {
        search.table = span_text(arena, cells[0]);
        if ((str_starts_any(search.table, ours) || span_is(cells[1], "metric")) &&
            !str_contains(search.table, "\""))
            add_table(&search, str_contains(span_raw(cells[2]), "append_mode=true"), &capacity);
    }
    map_release(&search.columns, NULL);
    buf_release(&search.ids);
    buf_release(&search.condition);
}

void forget_tables_release(struct forget_tables *tables)
{
    for (size_t i = 0; i < tables->count; i++) {
        buf_release(&tables->items[i].count);
        buf_release(&tables->items[i].removal);
    }
    free(tables->items);
    arena_release(&tables->arena);
}
