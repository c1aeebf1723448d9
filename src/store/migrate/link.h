/* A store of a migration or an import, behind calls that run the loop until they are answered. */
#ifndef TMA1_STORE_MIGRATE_LINK_H
#define TMA1_STORE_MIGRATE_LINK_H

#include "tma1/store/migrate.h"
#include "tma1/store/store.h"

/* A zeroed one is safe to close. It must not move while it is open. */
struct link {
    uv_loop_t *loop;
    const struct migrate_hooks *hooks; /* NULL where nothing is downloaded */
    struct config config;              /* its texts are borrowed */
    struct store *store;

    /* Of the latest statement. */
    bool is_answered;
    enum store_verdict verdict;
    int code;
    struct buf reply;
    struct error failure;
};

/* Starts that engine on free ports, with nothing expiring, and waits until it is ready. */
int link_open(struct link *link, const struct config *config, enum engine engine,
              struct error *err);
/* The same for the store that a command would use, with its time to live. */
int link_open_own(struct link *link, const struct config *config, struct error *err);
enum engine link_engine(const struct link *link);
/* The store has stopped once the loop has run out. */
void link_close(struct link *link);
/* Runs `sql` and releases it. The error's code is EAGAIN when a later try may work. */
int link_run(struct link *link, struct buf *sql, struct error *err);

#endif
