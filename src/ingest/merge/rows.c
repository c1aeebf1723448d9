#include "rows.h"

#include <assert.h>
#include <stdio.h>

#define BATCH_BYTES ((size_t)1024 * 1024)
/* The conditions of a DELETE nest, and engines limit the depth of an expression. */
#define DELETE_BATCH_ROWS 100

struct change {
    struct change *next;
    struct str identity; /* the condition that selects the row */
    struct str values;   /* empty for a deletion */
};

static struct row_template load_template(const char *file, const char *statement,
                                         const char *last_of_head)
{
    char name[64];
    (void)snprintf(name, sizeof(name), "rows/%s#%s", file, statement);
    struct str text = sql_text(name);
    struct str row = STR_EMPTY;
    bool found = str_after(text, last_of_head, &row);
    assert(found);
    return (struct row_template){str_head(text, text.len - row.len), row};
}

static struct table_changes *changes_of(struct rows *rows, enum table table)
{
    static const char *const files[TABLE_COUNT] = {
        [TABLE_USAGE] = "usage",        [TABLE_SESSIONS] = "sessions",
        [TABLE_CALLS] = "llm_calls",    [TABLE_TOOLS] = "tool_calls",
        [TABLE_EVENTS] = "hook_events", [TABLE_MESSAGES] = "messages",
        [TABLE_LIMITS] = "rate_limits", [TABLE_PRICES] = "prices",
        [TABLE_LEDGERS] = "ledgers",
    };
    struct table_changes *changes = &rows->tables[table];
    if (changes->insert.head.len == 0) {
        changes->insert = load_template(files[table], "insert", "VALUES ");
        changes->delete = load_template(files[table], "delete", "WHERE ");
    }
    return changes;
}

static struct str render(struct rows *rows, struct str template, const struct sql_arg args[],
                         size_t count)
{
    buf_clear(&rows->scratch);
    sql_fill(&rows->scratch, template, args, count);
    return arena_copy(&rows->arena, buf_str(&rows->scratch));
}

static struct change *change_of(struct rows *rows, struct table_changes *changes,
                                const struct sql_arg args[], size_t count)
{
    struct str identity = render(rows, changes->delete.row, args, count);
    struct change *change = map_get(&changes->by_identity, identity);
    if (change)
        return change;
    change = arena_alloc(&rows->arena, sizeof(*change));
    *change = (struct change){.identity = identity};
    map_put(&changes->by_identity, identity, change);
    if (changes->first)
        changes->last->next = change;
    else
        changes->first = change;
    changes->last = change;
    return change;
}

void rows_put(struct rows *rows, enum table table, const struct sql_arg args[], size_t count)
{
    struct table_changes *changes = changes_of(rows, table);
    struct change *change = change_of(rows, changes, args, count);
    change->values = render(rows, changes->insert.row, args, count);
}

void rows_delete(struct rows *rows, enum table table, const struct sql_arg args[], size_t count)
{
    change_of(rows, changes_of(rows, table), args, count)->values = STR_EMPTY;
}

static void flush_kind(const struct table_changes *changes, enum outbox_kind kind, struct buf *body,
                       struct outbox *outbox)
{
    bool deleting = kind == OUTBOX_DELETE;
    struct str head = deleting ? changes->delete.head : changes->insert.head;
    int64_t count = 0;
    buf_clear(body);
    for (const struct change *change = changes->first; change; change = change->next) {
        if (deleting == (change->values.len == 0)) {
            buf_add_str(body, deleting ? change->identity : change->values);
            buf_add_char(body, '\0');
            count++;
        }
        bool is_full = body->len >= BATCH_BYTES || (deleting && count == DELETE_BATCH_ROWS);
        if (count > 0 && (is_full || !change->next)) {
            outbox_add(outbox, (int)kind, head, buf_str(body), count);
            buf_clear(body);
            count = 0;
        }
    }
}

void rows_flush(struct rows *rows, struct outbox *outbox)
{
    for (size_t table = 0; table < TABLE_COUNT; table++) {
        struct table_changes *changes = &rows->tables[table];
        flush_kind(changes, OUTBOX_DELETE, &rows->scratch, outbox);
        flush_kind(changes, OUTBOX_INSERT, &rows->scratch, outbox);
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
