/* The docket: what sessions noticed, one row each, never judged and never changed. It is a SQLite
 * file of its own, which each process opens itself, so it needs no daemon.
 *
 * Every call blocks, opens the file and closes it again. Any thread, but one at a time. */
#ifndef TMA1_KNOWLEDGE_DOCKET_H
#define TMA1_KNOWLEDGE_DOCKET_H

#include "tma1/base/tally.h"
#include "tma1/config/config.h"
#include "tma1/knowledge/operation.h"

#define DOCKET_VERSION 1

struct docket_call {
    const struct docket_config *docket;
    const struct arguments *arguments; /* of the operation "observe" or "observations" */
    int64_t now_ms;

    /* Who observes, and where. Each may be empty. */
    struct str agent;
    struct str session;
    struct str cwd;

    /* A page ends early to fit a tool's result of this size; 0 for no limit. */
    size_t max_bytes;
};

/* Both write members into an open object. The code is EINVAL for a bad request. */
/* Only this creates the file. */
int docket_observe(const struct docket_call *call, struct writer *out, struct error *err);
int docket_review(const struct docket_call *call, struct writer *out, struct error *err);

/* Appends an observation's text. The code is ENOENT when there is none with that id. */
int docket_text_of(const struct docket_config *docket, struct str id, struct buf *text,
                   struct error *err);
/* Erases an observation, and notes its id. The code is EBUSY when it is deleted but a reader keeps
 * its text in the write-ahead log. */
int docket_redact(const struct docket_config *docket, struct str id, struct error *err);
/* Replaces `target` with a private copy, also of a docket that is refused. The code is ENOENT when
 * there is no docket. */
int docket_snapshot(const struct docket_config *docket, const char *target, struct error *err);
/* Adds the observations of the docket at `path` that this one neither has nor has erased. */
int docket_merge(const struct docket_config *docket, const char *path, bool is_dry_run,
                 struct tally *observations, struct error *err);

enum docket_state {
    DOCKET_ABSENT, /* nothing has been observed */
    DOCKET_SOUND,
    DOCKET_EXPOSED,   /* refused for a mode or a link */
    DOCKET_UNUSABLE,  /* damaged, unreadable or newer */
    DOCKET_UNGUARDED, /* it works, but a trigger that keeps it append-only is gone */
};

struct docket_health {
    enum docket_state state;
    int64_t version;
    int64_t observations;
    struct error problem; /* the cause and the remedy, in the last three states */
};

/* Changes and creates nothing. */
struct docket_health docket_check(const struct docket_config *docket);

#endif
