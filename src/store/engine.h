/* Chooses the engine, and gets ready what it needs: its program, its users, its address. */
#ifndef TMA1_STORE_ENGINE_H
#define TMA1_STORE_ENGINE_H

#include "choice.h"
#include "client.h"
#include "launch.h"
#include "tma1/store/credentials.h"

/* One of the last two ends the set-up, perhaps before engine_setup_start returns. */
struct engine_hooks {
    void (*waiting)(const char *why, void *arg);
    void (*chosen)(void *arg);
    void (*failed)(const char *why, void *arg);
    void *arg;
};

struct engine_setup {
    const struct config *config;
    struct engine_hooks hooks;
    bool is_migrating; /* set before engine_setup_start */
    struct choice recorded;
    struct install *install; /* NULL unless GreptimeDB is, or was, looked for */
    struct credentials credentials;
    void (*closed)(void *arg);

    enum engine engine;
    char reason[CHOICE_REASON_SIZE];
    char version[VERSION_SIZE]; /* of a supervised GreptimeDB */
    struct endpoint endpoint;   /* a supervised store has no `url` here */
    struct launch launch;
};

/* Takes no handle, so a failure leaves nothing to close. `err` must not be NULL. */
int engine_setup_init(struct engine_setup *setup, const struct config *config, struct error *err);
void engine_setup_start(struct engine_setup *setup, uv_loop_t *loop, struct engine_hooks hooks);
/* Ends a download. `closed` gets the hooks' argument, perhaps before this returns. */
void engine_setup_close(struct engine_setup *setup, void (*closed)(void *arg));
void engine_setup_release(struct engine_setup *setup);

#endif
