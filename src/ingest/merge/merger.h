/* Merges records into the ledger, and queues the rows of the store that change.
 *
 * The result depends on which records have been seen, never on their order or on how often:
 * counts take their greatest value, and everything else the best-ranked source's. Every call
 * here is made inside one of the ledger's transactions, and merger_flush comes before its commit.
 */
#ifndef TMA1_INGEST_MERGER_H
#define TMA1_INGEST_MERGER_H

#include "gate.h"
#include "rows.h"
#include "sieve.h"

#include "tma1/base/envelope.h"
#include "tma1/ingest/news.h"
#include "tma1/ingest/own_row.h"
#include "tma1/ingest/prices.h"

struct forget_order;

struct merger {
    struct ledger *ledger;
    struct outbox *outbox;
    const struct prices *prices;
    struct str host;
    struct str user;
    struct str home;
    int64_t text_since_ms; /* text and tool calls older than this have expired */
    int64_t news_since_ms; /* what changes from this time on is added to `news` */
    struct news news;      /* the owner takes it, and leaves it zeroed */
    struct gate gate;
    struct sieve calls; /* their ids and match keys; the owner may start it while there are none */

    /* The rest lasts for one transaction, and starts zeroed. */
    struct rows rows;
    struct map sessions;
    struct session *last_session;
    struct call_entry *held_call;
    struct arena held_call_arena;
    struct map tools;
    struct held_tool *first_tool;
    struct held_tool *last_tool;
    struct map usage;
    struct map projects;
    struct map match_keys;
    struct arena arena;
};

/* What the store calls each call_status, and each rank. */
extern const char *const call_status_names[];
extern const char *const rank_names[];

/* With `numbers_only`, a call gets no row among the messages yet. */
void merger_add(struct merger *merger, const struct records *records, bool numbers_only);
/* Returns false for a row of own_row.h that this release cannot read. */
bool merger_add_own_row(struct merger *merger, const struct envelope *envelope);
void merger_flush(struct merger *merger);

/* A memo travels as the body of an envelope with this source. */
#define MEMO_SOURCE OWN_SOURCE_PREFIX "memo"

void memo_encode(struct buf *body, struct str agent_source, struct str session_id, struct str memo);
void merger_add_memo(struct merger *merger, const struct envelope *envelope);
/* Adds to `news` all that is known of a session; of any agent's with that id when `agent_source`
 * is empty; and of the most recent sessions when `session_id` is empty too. */
void merger_recall(struct merger *merger, struct str agent_source, struct str session_id,
                   struct news *news);

/* The ledger's side of FORGET_SURVEY and FORGET_ERASE. The second adds to the gate's tombstones,
 * which the caller saves. */
int merger_survey(struct merger *merger, struct forget_order *order, struct error *err);
void merger_erase(struct merger *merger, const struct forget_order *order);

/* A walk over the ledger, a little at a time, that prices every call again. With `resend` it
 * also queues every row that did not change, for a store that lacks them. */
struct sweep {
    bool resend;
    int stage;
    int64_t rowid;
};

/* `sweep` starts zeroed but for `resend`. Returns true while there is more to do. */
bool merger_sweep(struct merger *merger, struct sweep *sweep);
/* Forgets some of the text that has expired. Returns true while there is more. */
bool merger_expire(struct merger *merger);

#endif
