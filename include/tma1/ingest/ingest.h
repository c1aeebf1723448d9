/* Takes in hooks, OTLP and transcripts, and gets their rows into the store. Loop thread only;
 * the reading and merging happen on a worker of its own. */
#ifndef TMA1_INGEST_INGEST_H
#define TMA1_INGEST_INGEST_H

#include "tma1/base/envelope.h"
#include "tma1/http/stream.h"
#include "tma1/ingest/news.h"
#include "tma1/ingest/prices.h"
#include "tma1/store/sql.h"
#include "tma1/store/store.h"

struct ingest;

struct ingest_status {
    int64_t files_total;
    int64_t files_pending;
    int64_t numbers_pending; /* files whose calls are not all in the store yet */
    int64_t bytes_read;      /* of transcripts, since the start */
    int64_t queued_rows;
    int64_t team_queued_rows;
    int64_t skipped_lines;
    int64_t dropped;
    const char *stall;   /* why a store that is ready takes nothing, or "" */
    struct str warnings; /* each ends with a newline; valid until the loop runs again */
};

/* Borrows all of its arguments. With config->temporary it watches nothing, and reads text only
 * when a sync asks for it. NULL on failure. */
struct ingest *ingest_start(uv_loop_t *loop, const struct config *config, struct store *store,
                            struct stream_hub *stream, struct error *err);
/* Gives the store up to `grace_ms` to take what is queued, and calls
 * `flushed` from the loop. Stop the store next, then call ingest_close. */
void ingest_flush(struct ingest *ingest, uint64_t grace_ms, void (*flushed)(void *arg), void *arg);
/* Calls `closed` from the loop, and frees it. */
void ingest_close(struct ingest *ingest, void (*closed)(void *arg), void *arg);

void ingest_store_changed(struct ingest *ingest);
/* Takes up a change to the config's TTL or privacy. Keeping more brings it back from the files. */
void ingest_follow_settings(struct ingest *ingest);
struct ingest_status ingest_status(struct ingest *ingest);
/* The `host` and `user` that this daemon's rows carry. They never change. */
void ingest_owner(const struct ingest *ingest, struct str *host, struct str *user);
/* The prices that the stored calls are given: the last good ones, while a file is at fault. The
 * caller frees them, on any thread. */
struct prices *ingest_prices(const struct ingest *ingest);

/* On 0, the hook survives a kill. On failure the caller decides whether it is dropped. */
int ingest_hook(struct ingest *ingest, const struct envelope *hook, struct error *err);
void ingest_drop_hook(struct ingest *ingest, const char *reason);
/* Keeps a row of own_row.h as it keeps a hook; one that cannot be kept counts as dropped. An empty
 * `id` gets a new one. The same time and id again replace the row. */
void ingest_row(struct ingest *ingest, const char *table, int64_t time_ms, struct str id,
                const struct sql_arg columns[], size_t count);

typedef void (*spooled_row_seen)(const struct envelope *row, void *arg);

/* From now on `see`, unless it is NULL, borrows each row of own_row.h that came through the spool,
 * perhaps more than once. */
void ingest_listen_to_spool(struct ingest *ingest, spooled_row_seen see, void *arg);

/* From now on `stored`, unless it is NULL, runs whenever the store has come up or taken rows. */
void ingest_listen_to_store(struct ingest *ingest, void (*stored)(void *arg), void *arg);

/* `news` is borrowed. */
typedef void (*news_heard)(const struct news *news, void *arg);

enum listener {
    LISTENER_PERCEPTION,
    LISTENER_KNOWLEDGE,
    LISTENER_COUNT,
};

/* From now on `hear`, unless it is NULL, gets what each round of reading and merging changed. */
void ingest_listen(struct ingest *ingest, enum listener listener, news_heard hear, void *arg);
/* `hear` runs once, later, with all that the ledger holds of a session; it needs no store. An empty
 * `agent_source` is any agent. An empty `session_id` asks for the recent sessions. */
void ingest_recall(struct ingest *ingest, struct str agent_source, struct str session_id,
                   news_heard hear, void *arg);
/* Keeps a text with the session for a day, in place of the last one, as a hook is kept. */
void ingest_memo(struct ingest *ingest, struct str agent_source, struct str session_id,
                 struct str memo);

/* Runs exactly once, perhaps before the call that took it returns. `failure` is NULL on success. */
typedef void (*ingest_done)(const struct error *failure, void *arg);

/* Borrows what `body` points to until `done`. On success the request survives a kill. A failure
 * has the code of otlp_request_decode, or EAGAIN when it may work later. */
void ingest_otlp(struct ingest *ingest, const struct otlp_body *body, ingest_done done, void *arg);
/* Done once everything now on disk, spooled or queued is readable, or only its numbers. */
void ingest_sync(struct ingest *ingest, bool numbers_only, ingest_done done, void *arg);
/* Both fail the syncs that wait. The second also fails every later one. */
void ingest_cancel_syncs(struct ingest *ingest, const char *reason);
void ingest_refuse_syncs(struct ingest *ingest, const char *reason);

#endif
