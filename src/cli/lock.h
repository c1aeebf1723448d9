/* One daemon for each data directory: a kernel lock on `<data>/daemon.lock`, which ends with its
 * holder however that dies. The file tells commands where the holder listens. */
#ifndef TMA1_CLI_LOCK_H
#define TMA1_CLI_LOCK_H

#include "tma1/base/token.h"
#include "tma1/config/config.h"

struct lock_holder {
    long pid;
    bool can_be_signalled; /* false when `pid` is that of another process namespace */
    char url[128];
    char token[TOKEN_SIZE]; /* empty when it cannot be read */
};

/* Returns the descriptor that holds the lock. Waits while a short-lived command has it. When a
 * daemon has it, fails with the code EBUSY and fills in `holder`. */
int lock_take(const struct config *config, struct lock_holder *holder, struct error *err);
/* Says that this process is a daemon, and where it listens. */
void lock_publish(int fd, const char *url);
/* Takes that back when it stops listening, so that commands wait for the lock instead. */
void lock_retract(int fd);
/* Returns false when no daemon runs. Takes and creates nothing. */
bool lock_find_daemon(const struct config *config, struct lock_holder *holder);
/* Without TMA1_PORT, gives `config` the port of that daemon. NULL does nothing. */
void lock_follow_port(struct config *config, const struct lock_holder *holder);

#endif
