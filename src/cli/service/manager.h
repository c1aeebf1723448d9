/* A service manager: the file that describes the daemon to it, and the shell commands that drive
 * it. Every call blocks. */
#ifndef TMA1_CLI_SERVICE_MANAGER_H
#define TMA1_CLI_SERVICE_MANAGER_H

#include "variables.h"

#include "tma1/base/buf.h"

#define SERVICE_FILE_MARK "Written by 'tma1 service install', format 1"

struct service_plan {
    const char *program;
    const char *home;
    const struct variables *variables;
};

struct service_state {
    long pid;        /* 0 when it does not run */
    bool is_loaded;  /* it runs, or the manager is about to run it */
    bool has_exited; /* it does not run, and is not just about to start for the first time */
};

struct manager {
    const char *name;
    const char *file; /* from the home folder */
    const char *log;  /* the command that shows the daemon's log */

    const char *probe;   /* succeeds when this user's manager answers */
    const char *enable;  /* after the file was written */
    const char *start;   /* succeeds when it already runs */
    const char *stop;    /* succeeds when it does not run; may return before it has ended */
    const char *disable; /* before the file is removed; may be NULL */
    const char *forget;  /* after that; may be NULL */
    const char *query;   /* prints what `parse_state` reads */

    int (*add_file)(struct buf *out, const struct service_plan *plan, struct error *err);
    /* Also reads a file that the user or the Go TMA1 wrote. */
    void (*parse_variables)(struct str file, struct variables *variables);
    struct service_state (*parse_state)(struct str answer);
};

extern const struct manager systemd_manager;
extern const struct manager launchd_manager;

/* launchd where there is a launchctl, else systemd. It may not be running. */
const struct manager *manager_find(void);
/* Runs one of a manager's commands; NULL does nothing. An error carries what it printed. */
int manager_run(const char *command, struct error *err);
struct service_state manager_state(const struct manager *manager);
/* The number after `key` at the start of an indented line of an answer, else 0. */
long manager_number(struct str answer, const char *key);

#endif
