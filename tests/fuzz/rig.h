/* What lies behind the readers, on real files: the ledger and the built-in store. */
#ifndef TMA1_TESTS_FUZZ_RIG_H
#define TMA1_TESTS_FUZZ_RIG_H

#include "../../src/ingest/merge/merger.h"
#include "../../src/store/builtin/statement.h"

#include "tma1/agents/agent.h"

struct rig_store {
    char *path;
    struct catalog *catalog;
    struct reader reader;
};

/* Replaces whatever was there with an empty store. */
void rig_store_open(struct rig_store *store, const char *name);
void rig_store_close(struct rig_store *store);
/* Runs statements for up to `limit_ms`, and checks that their reply is JSON. */
int rig_store_run(struct rig_store *store, struct str sql, int64_t limit_ms, struct error *err);

/* A merger over an empty ledger. */
struct merger *rig_begin(void);
/* Checks what records.h promises of every record. */
void rig_check(const struct records *records, void *unused);
/* Checks that the ledger met no failure and that the store takes every row, then rolls back. */
void rig_end(void);
/* The store that rig_end writes to. */
struct catalog *rig_catalog(void);

/* A heading is an agent's name, a space, and a path within a home. NULL for any other text. */
const struct agent *rig_agent(struct str heading, struct str *path);
/* Writes such a file, and reads it as ingest does. */
void rig_read_file(struct str heading, struct str content);

#endif
