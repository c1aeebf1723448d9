/* A command's way to the daemon of its data directory. Every call blocks. */
#ifndef TMA1_CLI_REMOTE_H
#define TMA1_CLI_REMOTE_H

#include "tma1/base/buf.h"
#include "tma1/base/error.h"

struct remote;

enum remote_mode {
    REMOTE_RUNNING_ONLY, /* fails with the code ESRCH when no daemon runs */
    REMOTE_OR_TEMPORARY, /* else runs one in this process, until remote_close */
};

/* NULL on failure. */
struct remote *remote_open(enum remote_mode mode, struct error *err);
void remote_close(struct remote *remote);

/* Waits until everything now on disk, spooled or queued is readable, or only its numbers.
 * Shows progress on a terminal, and the daemon's warnings on stderr. */
int remote_sync(struct remote *remote, bool numbers_only, struct error *err);
/* `target` is a path and query. Appends the body of any reply to `reply`. A status other than
 * 200 is an error that carries the daemon's own message. */
int remote_get(struct remote *remote, const char *target, struct buf *reply, struct error *err);
/* The same, sending a JSON body. */
int remote_post(struct remote *remote, const char *target, struct str json, struct buf *reply,
                struct error *err);
/* The same, with no limit on how long the daemon may take. */
int remote_post_and_wait(struct remote *remote, const char *target, struct str json,
                         struct buf *reply, struct error *err);
/* One question from start to end: opens as REMOTE_OR_TEMPORARY, waits for everything, gets
 * `path` with the query `form`, and closes. */
int remote_ask(const char *path, struct str form, struct buf *reply, struct error *err);
/* Prints the `warnings` of a reply on stderr. */
void remote_print_warnings(struct str reply);

#endif
