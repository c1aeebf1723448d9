/* The tables of the Go TMA1. */
#ifndef TMA1_STORE_GREPTIME_LEGACY_H
#define TMA1_STORE_GREPTIME_LEGACY_H

#include "tma1/base/buf.h"

/* Given the reply to "schema/legacy#tables", appends the statements that make those tables fit,
 * and logs each table that they rename. No row is lost. */
void legacy_add_upgrade(struct buf *sql, struct str tables_reply);

#endif
