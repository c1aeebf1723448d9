/* The daemon as this user's service. Every call blocks. */
#ifndef TMA1_CLI_SERVICE_SERVICE_H
#define TMA1_CLI_SERVICE_SERVICE_H

#include "../lock.h"
#include "manager.h"

#include <limits.h>

struct service {
    char program[PATH_MAX]; /* this one */
    const struct manager *manager;
    char *path; /* of its file */
    bool is_installed;
    bool has_all_variables; /* its file is ours, and takes none from another */
    struct variables variables;
    struct config config; /* as the service's daemon has it */
    /* The daemon on that data directory, as last seen. It may have been started by hand. */
    bool has_daemon;
    struct lock_holder daemon;
};

/* Reads the service's file. With `takes_environment`, this process's variables are laid over the
 * file's. Changes this process's environment, and no file. Release it unless this fails. */
int service_init(struct service *service, bool takes_environment, struct error *err);
void service_release(struct service *service);

/* Appends the file that would run this program with the service's variables. */
int service_add_file(struct service *service, struct buf *out, struct error *err);
/* Puts `file` in place, has the manager start it at each login, and leaves it stopped. */
int service_register(struct service *service, struct str file, struct error *err);
int service_remove(struct service *service, struct error *err);
/* Takes the place of a daemon that was started by hand. Returns once the service's own daemon
 * answers, which `daemon` then describes. */
int service_start(struct service *service, struct error *err);
/* Returns once its daemon has ended. */
int service_stop(struct service *service, struct error *err);

#endif
