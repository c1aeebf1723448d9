/* The parts of tma1-hook. */
#ifndef TMA1_HOOK_HOOK_H
#define TMA1_HOOK_HOOK_H

#include "tma1/base/spooling.h"

struct options {
    const char *source;
    const char *host;
    int port;       /* 0 when what was given is no port */
    char *data_dir; /* NULL when there is no telling */
    bool wants_help;
};

/* What is wrong with the arguments is said on stderr, and the rest still applies. */
void options_read(struct options *options, int argc, char **argv);
void options_release(struct options *options);

/* Waits for `events` on `fd`. Returns false once clock_steady_ms reaches `deadline`. */
bool wait_for(int fd, short events, int64_t deadline);

/* Reads stdin. Returns false when the payload is too large, or neither ends nor is complete. */
bool input_read(struct buf *payload);

/* Returns true, with the reply's body, only when tma1 itself has acknowledged the event. */
bool post_event(const struct options *options, const struct envelope *event, struct buf *reply);
/* Tells the daemon, if it runs, of an event that is lost. */
void post_loss(const struct options *options);

#endif
