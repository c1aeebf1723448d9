/* What `install` and `uninstall` share: their request, and how its steps are printed. */
#ifndef TMA1_CLI_STEPS_H
#define TMA1_CLI_STEPS_H

#include "lock.h"

#include "tma1/cli/command.h"
#include "tma1/setup/setup.h"

struct steps {
    struct config config;
    struct setup_request request;
    bool has_daemon;
    struct lock_holder daemon;
    char *project;
    const char *command;
    struct buf heading; /* printed with the agent's first step */
    int changes;
    int failures;
};

/* Reads --adapter, --project, --skip-project-files and --dry-run. Without TMA1_PORT, the port is
 * that of the daemon now running. Release it unless this fails. */
int steps_init(struct steps *steps, const struct invocation *invocation, struct error *err);
void steps_release(struct steps *steps);
/* Prints a line of users' text on stdout. */
void steps_say(const char *format, ...) PRINTF_LIKE(1, 2);
/* Says when nothing changed. Fails when a step did. */
int steps_conclude(const struct steps *steps, struct error *err);
/* Whether the Go TMA1 answers on the port. It holds no lock, so `has_daemon` misses it. */
bool steps_find_go_daemon(const struct steps *steps);

#endif
