/* Connects agents to tma1, and disconnects them. Everything here blocks. */
#ifndef TMA1_SETUP_SETUP_H
#define TMA1_SETUP_SETUP_H

#include "tma1/config/config.h"

enum step_kind {
    STEP_AGENT, /* the steps that follow are for the agent named in `text` */
    STEP_UNCHANGED,
    STEP_CREATED,
    STEP_UPDATED,
    STEP_REMOVED,
    STEP_SKIPPED, /* left alone on purpose */
    STEP_FAILED,  /* left alone, and needs the user */
    STEP_ADVICE,  /* no path: something for the user to do next */
};

/* Borrowed for the call that reports it. */
struct step {
    enum step_kind kind;
    const char *path;
    const char *text; /* what the file is for, or why it was left alone */
    /* A user's file before and after its change; both empty for a file that is all ours. */
    struct str before;
    struct str after;
};

struct setup_request {
    const char *adapters; /* names with commas between them, or "all" */
    const char *project;  /* an existing folder, absolute; NULL leaves projects alone */
    bool is_dry_run;
    bool skips_otlp;       /* install */
    bool adds_status_line; /* install */
    bool refreshes;        /* install: only what it connected before, as it was; no `adapters` */
    bool purges;           /* uninstall; the caller holds the data directory's lock */
    void (*report)(const struct step *step, void *arg);
    void *arg;
};

/* A failed step is reported and the others go on, so these return -1 only when nothing was tried.
 * Entries take the port and data directory of `config`. */
int setup_install(const struct config *config, const struct setup_request *request,
                  struct error *err);
int setup_uninstall(const struct config *config, const struct setup_request *request,
                    struct error *err);

/* For the daemon's start: brings the hook scripts up to date, and logs a warning for each installed
 * adapter whose skills differ from the built-in ones. */
void setup_refresh(const struct config *config);

#endif
