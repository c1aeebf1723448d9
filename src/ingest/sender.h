/* Sends the outbox to the store, one request at a time and in order. What may work later is
 * tried again; a statement that the store refuses is halved until the bad row stands alone.
 * Loop thread only. */
#ifndef TMA1_INGEST_SENDER_H
#define TMA1_INGEST_SENDER_H

#include "outbox.h"

#include "tma1/store/store.h"

struct sender_events {
    void (*advanced)(void *arg); /* stored_id moved */
    void (*refused)(const char *reason, struct str content, int64_t rows, void *arg);
    /* Whether the store holds anything from this ledger. Nothing is sent before that is known. */
    void (*greeted)(bool store_is_new, void *arg);
    void *arg;
};

struct sender {
    struct store *store;
    const char *ledger_id;
    struct sender_events events;
    uv_timer_t retry_timer;
    uint64_t retry_delay_ms;
    bool is_busy; /* waiting for a reply or for the timer */
    bool is_stopped;
    bool has_greeted; /* it has looked for the ledger's row since the store became ready */

    struct outbox_entry *first;
    struct outbox_entry *last;
    size_t held_bytes;
    int64_t stored_id;
    struct error problem; /* why the last attempt failed; empty after a success */

    /* Of the first entry: the bytes done with, and the part in flight. */
    size_t done_bytes;
    size_t flight_bytes;
    size_t flight_rows;
    size_t max_rows; /* 0 for all */
};

void sender_init(struct sender *sender, uv_loop_t *loop, struct store *store, const char *ledger_id,
                 struct sender_events events);
/* Sends nothing more. A reply that is still due is taken. */
void sender_stop(struct sender *sender);
/* Once no reply is due. The sender must outlive the loop's next round. */
void sender_close(struct sender *sender);

/* How many bytes of entries it has room for. */
size_t sender_wanted_bytes(const struct sender *sender);
/* Takes over a list of entries. */
void sender_add(struct sender *sender, struct outbox_entry *entries);
void sender_store_changed(struct sender *sender);

#endif
