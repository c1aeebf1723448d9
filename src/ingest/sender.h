/* Sends the outbox to the store, one request at a time, and in order for each table. What may work
 * later is tried again; what the store refuses is halved until the bad row or OTLP request stands
 * alone. Loop thread only. */
#ifndef TMA1_INGEST_SENDER_H
#define TMA1_INGEST_SENDER_H

#include "outbox.h"

#include "tma1/store/store.h"

struct sender_events {
    void (*advanced)(void *arg); /* stored_id moved */
    void (*refused)(const char *reason, struct str content, int64_t rows, void *arg);
    void *arg;
};

struct sender {
    struct store *store;
    struct sender_events events;
    uv_timer_t retry_timer;
    uint64_t retry_delay_ms;
    bool is_busy; /* waiting for a reply or for the timer */
    bool is_enabled;
    int64_t allowed_id; /* entries up to here are sent even while it is disabled */

    struct outbox_entry *first;
    struct outbox_entry *last;
    size_t held_bytes;
    size_t held_entries;
    struct buf statement; /* kept while entries wait, since fresh memory would hold up the loop */
    int64_t stored_id;
    struct error problem; /* why the last attempt failed; empty after a success */

    /* Of the first entry: the bytes done with, and the part in flight. */
    size_t done_bytes;
    size_t flight_bytes;
    size_t flight_rows;
    size_t max_rows; /* 0 for all */
};

/* It starts disabled. */
void sender_init(struct sender *sender, uv_loop_t *loop, struct store *store,
                 struct sender_events events);
/* While disabled it sends nothing, but takes a reply that is still due. */
void sender_enable(struct sender *sender, bool is_enabled);
/* Lets the entries up to `id` go, until sender_enable is next called. */
void sender_allow_through(struct sender *sender, int64_t id);
/* Once no reply is due. The sender must outlive the loop's next round. */
void sender_close(struct sender *sender);

/* How many bytes of entries it has room for. */
size_t sender_wanted_bytes(const struct sender *sender);
/* Takes over a list of entries. */
void sender_add(struct sender *sender, struct outbox_entry *entries);

#endif
