/* Opening docket.db, beside any number of other processes. */
#ifndef TMA1_KNOWLEDGE_DOCKET_FILE_H
#define TMA1_KNOWLEDGE_DOCKET_FILE_H

#include "tma1/knowledge/docket.h"
#include "tma1/store/db.h"

/* Without `creates`, a docket that does not exist is an empty one in memory. Release `db` whatever
 * the result. */
int docket_open(struct db *db, const struct docket_config *docket, bool creates, struct error *err);
/* Commits, or rolls back and reports the docket as unavailable. */
int docket_commit(struct db *db, struct error *err);

#endif
