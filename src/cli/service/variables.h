/* The environment of the service. A service manager does not start it from the user's shell, so
 * its file must name every variable that the daemon is to see. */
#ifndef TMA1_CLI_SERVICE_VARIABLES_H
#define TMA1_CLI_SERVICE_VARIABLES_H

#include "tma1/config/config.h"

struct variable {
    const char *name;
    const char *value;
};

/* A zeroed list is empty. It is sorted by name, and owns its texts. */
struct variables {
    struct variable *items;
    size_t count;
    size_t capacity;
    struct arena arena;
};

void variables_release(struct variables *variables);
/* An empty value removes the variable. */
void variables_put(struct variables *variables, struct str name, struct str value);
/* The same for "NAME=value". */
void variables_put_assignment(struct variables *variables, struct str assignment);
/* Lays this process's settings, agents' folders and proxies over the list. */
void variables_take_environment(struct variables *variables);
/* Gives this process the list's settings, so that config_load sees what the daemon will. */
void variables_apply(const struct variables *variables);
/* Adds what the last run on the data directory had and the list lacks, where the default would
 * delete data or store what was to be left out. Fails when that run stored in a server. */
int variables_follow_last_run(struct variables *variables, struct config *config,
                              struct error *err);
/* Fails for a text that a service's file cannot hold. `what` names it in the message. */
int variables_check_text(const char *what, const char *text, struct error *err);
/* Appends a shell's `export` for each variable that says where the daemon or an agent is. */
void variables_add_exports(struct buf *out, struct variables *variables);

#endif
