#include "outbox.h"

#include "tma1/base/clock.h"

#include <stdlib.h>

#define REFUSED_KEPT 200
#define REFUSED_BYTES_MAX ((size_t)256 * 1024)

struct totals {
    int64_t rows;
    int64_t bytes;
    int64_t last_id;
};

static struct totals totals_through(struct outbox *outbox, int64_t id)
{
    struct totals totals = {0};
    sqlite3_stmt *query = LEDGER_BIND(outbox->ledger, "ledger/outbox#totals",
                                      INT_ARG(outbox->destination), INT_ARG(id));
    while (db_next(&outbox->ledger->db, query)) {
        totals.rows = sqlite3_column_int64(query, 0);
        totals.bytes = sqlite3_column_int64(query, 1);
        totals.last_id = sqlite3_column_int64(query, 2);
    }
    return totals;
}

void outbox_recount(struct outbox *outbox)
{
    struct totals totals = totals_through(outbox, INT64_MAX);
    outbox->rows = totals.rows;
    outbox->bytes = totals.bytes;
    outbox->last_id = totals.last_id;
}

void outbox_add(struct outbox *outbox, int kind, struct str head, struct str body,
                int64_t row_count)
{
    sqlite3_stmt *insert =
        LEDGER_BIND(outbox->ledger, "ledger/outbox#add", INT_ARG(outbox->destination),
                    INT_ARG(kind), INT_ARG(row_count), TEXT_ARG(head), BLOB_ARG(body));
    while (db_next(&outbox->ledger->db, insert))
        outbox->last_id = sqlite3_column_int64(insert, 0);
    outbox->rows += row_count;
    outbox->bytes += (int64_t)body.len;
}

void outbox_add_statement(struct outbox *outbox, struct str sql)
{
    outbox_add(outbox, OUTBOX_SQL, STR_EMPTY, sql, 1);
}

struct outbox_entry *outbox_take(struct outbox *outbox, size_t max_bytes)
{
    if (max_bytes == 0 || outbox->taken_id >= outbox->last_id)
        return NULL;
    struct outbox_entry *first = NULL;
    struct outbox_entry **link = &first;
    size_t bytes = 0;
    sqlite3_stmt *query = LEDGER_BIND(outbox->ledger, "ledger/outbox#after",
                                      INT_ARG(outbox->destination), INT_ARG(outbox->taken_id));
    while (bytes < max_bytes && db_next(&outbox->ledger->db, query)) {
        struct outbox_entry *entry = xcalloc(1, sizeof(*entry));
        entry->id = sqlite3_column_int64(query, 0);
        entry->kind = sqlite3_column_int(query, 1);
        entry->row_count = sqlite3_column_int64(query, 2);
        entry->head = str_dup(db_bytes(query, 3));
        buf_add_str(&entry->body, db_bytes(query, 4));
        bytes += entry->body.len;
        outbox->taken_id = entry->id;
        *link = entry;
        link = &entry->next;
    }
    db_finish(query);
    return first;
}

void outbox_entries_free(struct outbox_entry *entries)
{
    while (entries) {
        struct outbox_entry *next = entries->next;
        free(entries->head);
        buf_release(&entries->body);
        free(entries);
        entries = next;
    }
}

bool outbox_holds_any(struct outbox *outbox, int64_t id)
{
    return LEDGER_RUN(outbox->ledger, "ledger/outbox#any", INT_ARG(outbox->destination),
                      INT_ARG(id));
}

int64_t outbox_bytes_after(struct outbox *outbox, int64_t id)
{
    return outbox->bytes - totals_through(outbox, id).bytes;
}

void outbox_remove(struct outbox *outbox, int64_t id)
{
    struct totals removed = totals_through(outbox, id);
    if (removed.last_id == 0)
        return;
    LEDGER_RUN(outbox->ledger, "ledger/outbox#remove", INT_ARG(outbox->destination), INT_ARG(id));
    outbox->rows -= removed.rows;
    outbox->bytes -= removed.bytes;
}

void outbox_keep_refused(struct outbox *outbox, struct str reason, struct str content)
{
    LEDGER_RUN(outbox->ledger, "ledger/outbox#add_refused", INT_ARG(clock_now_ms()),
               TEXT_ARG(reason), BLOB_ARG(str_head(content, REFUSED_BYTES_MAX)));
    outbox_expire_refused(outbox, 0);
}

void outbox_expire_refused(struct outbox *outbox, int64_t before_ms)
{
    LEDGER_RUN(outbox->ledger, "ledger/outbox#trim_refused", INT_ARG(REFUSED_KEPT),
               INT_ARG(before_ms));
}
