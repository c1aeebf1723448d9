/* One hook event at rest, as tma1-hook spools it and as the daemon journals it. Uses libc alone.
 *
 * A spool file is `<data>/spool/<anything>.hook`, holds one envelope and appears by rename.
 * A journal segment holds one envelope after another. */
#ifndef TMA1_BASE_ENVELOPE_H
#define TMA1_BASE_ENVELOPE_H

#include "tma1/base/buf.h"
#include "tma1/base/order.h"

#define HOOK_BODY_MAX ((size_t)32 * 1024 * 1024)
/* How long tma1-hook waits for the daemon. */
#define HOOK_WAIT_MS 500
/* How long a part of the daemon may take over its answer, and the time left for that to arrive. */
#define HOOK_LIMIT_MS 300
#define HOOK_DELIVERY_MS 20
#define ENVELOPE_ID_SIZE 33

#define SPOOL_DIRECTORY "spool"
#define SPOOL_SUFFIX ".hook"
/* This file in the spool grows by one byte for each event that could not be kept. */
#define SPOOL_DROPPED_FILE "dropped"

/* tma1-hook sends the id and time that it would spool, so an event stored twice is one row. */
#define HOOK_ID_HEADER "x-tma1-event-id"
#define HOOK_TIME_HEADER "x-tma1-event-time"
/* On a request with no body: the sender has lost an event, and could not count it in the spool. */
#define HOOK_LOST_HEADER "x-tma1-event-lost"
/* The daemon marks its replies with this header: a 200 without it is some other program's. */
#define HOOK_REPLY_HEADER "x-tma1"
#define HOOK_REPLY_VALUE "ok"

struct envelope {
    struct str id;     /* passes envelope_is_word */
    struct str source; /* the agent_source; passes envelope_is_word */
    int64_t time_ms;
    struct str body; /* the masked payload, at most HOOK_BODY_MAX */
};

enum envelope_status {
    ENVELOPE_OK,
    ENVELOPE_PARTIAL, /* more bytes could complete it */
    ENVELOPE_BROKEN,
    ENVELOPE_NEWER, /* written in a later format than this release reads */
};

/* How long an answer may take when the sender listens for `patience_ms` more. May be 0 or less. */
static inline int64_t hook_limit_ms(int64_t patience_ms)
{
    return least_of(patience_ms - HOOK_DELIVERY_MS, HOOK_LIMIT_MS);
}

/* True for 1 to 64 letters, digits, '_', '-' and '.'. */
bool envelope_is_word(struct str text);
/* Writes an id that no other process or call produces. */
void envelope_mint_id(char out[ENVELOPE_ID_SIZE]);

void envelope_add(struct buf *out, const struct envelope *envelope);
/* On ENVELOPE_OK, takes one envelope off `*rest`; its fields point into those bytes. */
enum envelope_status envelope_take(struct str *rest, struct envelope *envelope);

#endif
