/* What the store has yet to take, kept in the ledger in the order it must be sent. Every call
 * is made inside one of the ledger's transactions. */
#ifndef TMA1_INGEST_OUTBOX_H
#define TMA1_INGEST_OUTBOX_H

#include "ledger.h"

#include "tma1/otlp/otlp.h"

/* An entry's kind is this, or the otlp_signal of an OTLP request. The values are stored. */
#define OUTBOX_SQL 10

/* About the most that one statement holds. */
#define OUTBOX_BATCH_BYTES ((size_t)4 * 1024 * 1024)

struct outbox_entry {
    struct outbox_entry *next;
    int64_t id;
    int kind;
    int64_t row_count;
    char *head;          /* the statement up to its rows */
    struct buf body;     /* rows, each ended by a NUL; or an OTLP request */
    bool has_gone_ahead; /* the sender joined it to an earlier entry */
};

/* The values are stored. */
enum destination {
    TO_STORE,
    TO_TEAM,
};

struct outbox {
    struct ledger *ledger;
    enum destination destination;
    int64_t rows;
    int64_t bytes;
    int64_t last_id;
    int64_t taken_id; /* the last one that outbox_take gave */
};

/* Counts what is queued: at the start, and after a transaction was rolled back. */
void outbox_recount(struct outbox *outbox);
void outbox_add(struct outbox *outbox, int kind, struct str head, struct str body,
                int64_t row_count);
/* For a statement that cannot be split into rows. */
void outbox_add_statement(struct outbox *outbox, struct str sql);
/* Copies of the next entries, about `max_bytes` of them. They stay queued until removed. */
struct outbox_entry *outbox_take(struct outbox *outbox, size_t max_bytes);
void outbox_entries_free(struct outbox_entry *entries);
/* Whether an entry up to and including `id` is still queued. */
bool outbox_holds_any(struct outbox *outbox, int64_t id);
int64_t outbox_bytes_after(struct outbox *outbox, int64_t id);
/* Removes the entries up to and including `id`. */
void outbox_remove(struct outbox *outbox, int64_t id);

/* Keeps something that the store refused, so that it can be looked at. */
void outbox_keep_refused(struct outbox *outbox, struct str reason, struct str content);
void outbox_expire_refused(struct outbox *outbox, int64_t before_ms);

#endif
