/* The loop's side of ingest: what it has gathered, and when the worker takes a turn at it. While
 * nothing happens there is no turn. */
#ifndef TMA1_INGEST_TURNS_H
#define TMA1_INGEST_TURNS_H

#include "syncs.h"
#include "team.h"
#include "watcher.h"

/* What arrives within this time shares a turn, and a transaction. */
#define GATHER_MS 10

enum phase {
    RUNNING,
    FLUSHING,
    FLUSHED,
    CLOSING,
};

struct ingest {
    const struct config *config;
    struct store *store;
    struct stream_hub *stream;
    struct roots roots;
    struct journal journal;
    struct pump *pump;
    struct worker *worker;
    struct worker *side_worker; /* for recalls that should not wait for a turn; else NULL */
    size_t recalls;             /* under way */
    bool found_journal;         /* at the start */
    struct watcher watcher;
    struct greeting greeting;
    struct sender sender;
    struct team team;
    struct syncs syncs;
    uint64_t generation;
    enum phase phase;
    struct {
        news_heard hear;
        void *arg;
    } listeners[LISTENER_COUNT];
    spooled_row_seen see_spooled;
    void *see_spooled_arg;
    void (*stored)(void *arg);
    void *stored_arg;

    struct turn_input next;
    bool is_turn_wanted;
    bool is_turning;
    struct {
        struct job job;
        struct turn_input input;
        struct turn_output output;
        bool follows_greeting;
        bool follows_team_greeting;
    } turn;
    struct turn_output last; /* for its counts, warnings and prices */
    bool has_scanned;
    bool is_importing;
    bool has_last_turn; /* the one after the store was stopped has begun */
    int64_t drop_logged_ms;
    int64_t journal_hooks; /* appended in this run, and not yet in the outbox */
    struct buf warnings;

    uv_timer_t turn_timer;
    uv_timer_t scan_timer;
    uv_timer_t quiet_timer; /* also the deadline of a flush */
    void (*finished)(void *arg);
    void *finished_arg;
};

/* Asks for a turn after `delay_ms`, or after the one under way. */
void want_turn(struct ingest *ingest, uint64_t delay_ms);
/* Starts a turn unless one is under way, so that the next job on the worker follows one. */
void turns_start_now(struct ingest *ingest);
/* Takes turns until the outbox is empty, the store is away or `grace_ms` is over. Then calls
 * `finished`, after which the store is never used again. */
void turns_flush(struct ingest *ingest, uint64_t grace_ms);
void turns_check_flushed(struct ingest *ingest);
/* While closing: one more turn notes what the store took last. */
void turns_take_last(struct ingest *ingest);

#endif
