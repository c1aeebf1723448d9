/* The daemon's parts on one loop, started and stopped in order. */
#ifndef TMA1_CLI_DAEMON_H
#define TMA1_CLI_DAEMON_H

#include "tma1/config/config.h"

struct daemon;

/* Borrows `config`; the caller holds the data directory's lock. It is listening when this
 * returns. NULL on failure. */
struct daemon *daemon_start(struct config *config, struct error *err);
/* Where a command on this machine reaches it. */
const char *daemon_url(const struct daemon *daemon);
/* Serves until it has stopped: on request, on SIGINT or SIGTERM unless it is temporary, or
 * because its store failed for good, which is an error. Any one thread may run it. */
int daemon_run(struct daemon *daemon, struct error *err);
/* `stopping` runs on the daemon's thread, just before it stops listening. */
void daemon_on_stopping(struct daemon *daemon, void (*stopping)(void *arg), void *arg);
/* For a temporary daemon, from any thread, exactly once. It runs until then, even if it failed. */
void daemon_request_stop(struct daemon *daemon);
/* After daemon_run. */
void daemon_free(struct daemon *daemon);

#endif
