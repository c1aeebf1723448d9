#include "rows.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#define DELETE_BATCH_ROWS 200

static const struct {
    const char *file;
    size_t identity_args;
} tables[TABLE_COUNT] = {
    [TABLE_USAGE] = {"usage", 3},
    [TABLE_SESSIONS] = {"sessions", 3},
    [TABLE_CALLS] = {"llm_calls", 3},
    [TABLE_TOOLS] = {"tool_calls", 3},
    [TABLE_EVENTS] = {"hook_events", 4},
    [TABLE_MESSAGES] = {"messages", 4},
    [TABLE_LIMITS] = {"rate_limits", 4},
    [TABLE_PRICES] = {"prices", 2},
    [TABLE_LEDGERS] = {"ledgers", 2},
    [TABLE_EMITS] = {"anomaly_emits", 2},
    [TABLE_BUILDS] = {"build_events", 2},
    [TABLE_CHANGES] = {"external_changes", 2},
    [TABLE_PROJECTS] = {"project_state", 2},
    [TABLE_INSIGHTS] = {"prompt_insights", 2},
};

struct change {
    struct change *next;
    struct str values; /* empty for a deletion */

    /* Of a deletion that is not yet in the outbox. */
    bool is_due;
    int64_t time_ms;
    struct str first_key;
    struct str id;
};

enum table own_table_named(struct str file)
{
    /* Claude Code gives its limits only to the status line. */
    if (str_is(file, tables[TABLE_LIMITS].file))
        return TABLE_LIMITS;
    enum table table = TABLE_EMITS;
    while (table < TABLE_COUNT && !str_is(file, tables[table].file))
        table++;
    return table;
}

struct str rows_statement(enum table table, const char *statement)
{
    char name[64];
    (void)snprintf(name, sizeof(name), "rows/%s#%s", tables[table].file, statement);
    return sql_text(name);
}

static struct change *change_of(struct rows *rows, enum table table, const struct sql_arg args[],
                                size_t count)
{
    assert(count >= tables[table].identity_args);
    struct table_changes *changes = &rows->tables[table];
    buf_clear(&rows->scratch);
    for (size_t i = 0; i < tables[table].identity_args; i++) {
        sql_add_value(&rows->scratch, &args[i].value);
        buf_add_char(&rows->scratch, ',');
    }
    struct change *change = map_get(&changes->by_identity, buf_str(&rows->scratch));
    if (change)
        return change;
    change = arena_alloc(&rows->arena, sizeof(*change));
    *change = (struct change){0};
    map_put(&changes->by_identity, buf_str(&rows->scratch), change);
    if (changes->first)
        changes->last->next = change;
    else
        changes->first = change;
    changes->last = change;
    return change;
}

static bool is_for_team(const struct rows *rows, enum table table)
{
    return rows->team && (table == TABLE_USAGE || table == TABLE_SESSIONS || table == TABLE_CALLS);
}

static void put_without_text(struct rows *team, enum table table, const struct sql_arg args[],
                             size_t count)
{
    struct sql_arg *shared = arena_alloc(&team->arena, count * sizeof(*shared));
    for (size_t i = 0; i < count; i++) {
        bool is_text = strcmp(args[i].name, "title") == 0 || strcmp(args[i].name, "error") == 0;
        shared[i] = is_text ? text_or_null(args[i].name, STR_EMPTY) : args[i];
    }
    rows_put(team, table, shared, count);
}

static void learn_statement(struct table_changes *changes, enum table table)
{
    struct str insert = rows_statement(table, "insert"), row = STR_EMPTY, before, name;
    str_after(insert, "VALUES ", &row);
    changes->insert_head = str_head(insert, insert.len - row.len);
    while (sql_next_parameter(&row, &before, &name)) {
        assert(changes->column_count < ROW_COLUMNS_MAX);
        changes->columns[changes->column_count++] = name;
    }
}

static const struct sql_value *value_named(struct str name, const struct sql_arg args[],
                                           size_t count, size_t likely)
{
    if (likely < count && str_is(name, args[likely].name))
        return &args[likely].value;
    size_t at = 0;
    while (at < count && !str_is(name, args[at].name))
        at++;
    assert(at < count);
    return &args[at].value;
}

static void add_row(struct buf *out, const struct table_changes *changes,
                    const struct sql_arg args[], size_t count)
{
    for (size_t i = 0; i < changes->column_count; i++) {
        buf_add_char(out, i == 0 ? '(' : ',');
        sql_add_value(out, value_named(changes->columns[i], args, count, i));
    }
    buf_add_char(out, ')');
}

void rows_put(struct rows *rows, enum table table, const struct sql_arg args[], size_t count)
{
    struct table_changes *changes = &rows->tables[table];
    if (changes->insert_head.len == 0)
        learn_statement(changes, table);
    struct change *change = change_of(rows, table, args, count);
    buf_clear(&rows->scratch);
    add_row(&rows->scratch, changes, args, count);
    change->values = arena_copy(&rows->arena, buf_str(&rows->scratch));
    change->is_due = false;
    if (is_for_team(rows, table))
        put_without_text(rows->team, table, args, count);
}

void rows_delete(struct rows *rows, enum table table, const struct sql_arg args[], size_t count)
{
    struct change *change = change_of(rows, table, args, count);
    change->values = STR_EMPTY;
    change->is_due = true;
    change->time_ms = args[0].value.number;
    if (tables[table].identity_args > 2)
        change->first_key = arena_copy(&rows->arena, args[1].value.text);
    change->id = arena_copy(&rows->arena, args[tables[table].identity_args - 1].value.text);
    if (is_for_team(rows, table))
        rows_delete(rows->team, table, args, count);
}

/* Deletes `first`, and the later rows that can share its statement. Two lists stand for the
 * pairs of time and id, since GreptimeDB takes seconds to plan a long chain of ORs. */
static void flush_deletion(enum table table, struct change *first, struct outbox *outbox)
{
    struct buf times = BUF_INIT, ids = BUF_INIT, sql = BUF_INIT;
    int64_t count = 0;
    for (struct change *change = first; change && count < DELETE_BATCH_ROWS;
         change = change->next) {
        if (!change->is_due || !str_equal(change->first_key, first->first_key))
            continue;
        change->is_due = false;
        const char *separator = count++ > 0 ? "," : "";
        buf_printf(&times, "%s%lld", separator, (long long)change->time_ms);
        buf_add_cstr(&ids, separator);
        sql_add_value(&ids, &(struct sql_value){.type = SQL_TEXT, .text = change->id});
    }
    const struct sql_arg args[] = {
        SQL_ARG_TEXT("first_key", first->first_key),
        SQL_ARG_FRAGMENT("times", buf_str(&times)),
        SQL_ARG_FRAGMENT("ids", buf_str(&ids)),
    };
    sql_fill(&sql, rows_statement(table, "delete"), args, COUNT_OF(args));
    outbox_add_statement(outbox, buf_str(&sql));
    buf_release(&sql);
    buf_release(&ids);
    buf_release(&times);
}

static void flush_inserts(const struct table_changes *changes, struct buf *body,
                          struct outbox *outbox)
{
    int64_t count = 0;
    buf_clear(body);
    for (const struct change *change = changes->first; change; change = change->next) {
        if (change->values.len > 0) {
            buf_add_str(body, change->values);
            buf_add_char(body, '\0');
            count++;
        }
        if (count > 0 && (body->len >= OUTBOX_BATCH_BYTES || !change->next)) {
            outbox_add(outbox, OUTBOX_SQL, changes->insert_head, buf_str(body), count);
            buf_clear(body);
            count = 0;
        }
    }
}

void rows_flush(struct rows *rows, struct outbox *outbox)
{
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        struct table_changes *changes = &rows->tables[table];
        for (struct change *change = changes->first; change; change = change->next) {
            if (change->is_due)
                flush_deletion(table, change, outbox);
        }
        flush_inserts(changes, &rows->scratch, outbox);
        map_release(&changes->by_identity, NULL);
        changes->first = NULL;
    }
    arena_release(&rows->arena);
    buf_release(&rows->scratch);
}

struct sql_arg text_or_null(const char *name, struct str text)
{
    return (struct sql_arg){name, {.type = text.len ? SQL_TEXT : SQL_NULL, .text = text}};
}

struct sql_arg int_or_null(const char *name, int64_t number)
{
    return maybe_arg(name, SQL_INT, (struct maybe){number != 0, number});
}

struct sql_arg maybe_arg(const char *name, enum sql_type type, struct maybe number)
{
    return (struct sql_arg){name, {.type = number.known ? type : SQL_NULL, .number = number.value}};
}
