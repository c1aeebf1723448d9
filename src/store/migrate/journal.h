/* `<data>/migrate.journal`: a hash of all that a table would hold after each batch, noted before
 * the batch is sent. While the file exists, GreptimeDB holds only copies, which may be discarded.
 * A lost line costs only time. */
#ifndef TMA1_STORE_MIGRATE_JOURNAL_H
#define TMA1_STORE_MIGRATE_JOURNAL_H

#include "tma1/base/buf.h"
#include "tma1/base/hash.h"
#include "tma1/config/config.h"

/* A zeroed one is safe to release. */
struct journal {
    char *path;
    struct buf text; /* empty while there is no file */
};

int journal_load(struct journal *journal, const struct config *config, struct error *err);
void journal_release(struct journal *journal);
int journal_create(struct journal *journal, struct error *err);
int journal_add(struct journal *journal, struct hash mark, struct error *err);
bool journal_has(const struct journal *journal, struct hash mark);
/* For when GreptimeDB is about to get rows of its own. */
void journal_remove(const struct config *config);

#endif
