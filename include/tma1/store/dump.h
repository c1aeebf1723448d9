/* The store's tables as files that either engine can take in. Every call blocks.
 *
 * A file is JSON lines: the table's description, then an array for each row. Left out are the
 * tables that the ledger fills, which travel with it, and those that a store derives. */
#ifndef TMA1_STORE_DUMP_H
#define TMA1_STORE_DUMP_H

#include "tma1/base/buf.h"
#include "tma1/base/json.h"
#include "tma1/base/map.h"
#include "tma1/base/tally.h"
#include "tma1/config/config.h"

#define DUMP_SUFFIX ".jsonl"

/* Answers a reading statement as the store does. The code is EAGAIN when it was not at fault. */
struct dump_source {
    int (*read)(void *arg, struct str sql, struct buf *reply, struct error *err);
    void *arg;
};

/* What the columns `host` and `user` say. */
struct row_owner {
    struct str host;
    struct str user;
};

struct dump_counts {
    int64_t tables;
    int64_t rows;
};

/* The version of the tables that this release makes. */
int64_t store_schema_version(void);

/* Writes "1.jsonl", "2.jsonl" and so on into `folder`, one for each table that has rows. With
 * `only`, which is for a shared server, just that owner's rows, and no table that has no owners. */
int dump_write(const struct dump_source *source, const struct row_owner *only, const char *folder,
               struct dump_counts *counts, struct error *err);
/* Reads a file through, and fails unless dump_load could take it. */
int dump_check(const char *path, struct error *err);

struct dump_row {
    struct str table;
    int64_t time_ms;
    const struct str *columns;
    struct span *cells;
    size_t count;
};

struct dump_loading {
    const struct config *config; /* temporary; the caller holds the data directory's lock */
    const char *folder;
    int64_t tables; /* how many files it has */
    bool is_dry_run;
    bool has_no_store;            /* in a dry run: start none, and take it as empty */
    struct row_owner from, to;    /* the first one's rows become the second's */
    const struct map *superseded; /* the ids of hook events that the store has better rows for */
    /* Sees each row first, table by table in the order of their names, and may replace cells. */
    bool (*admits)(void *arg, struct dump_row *row);
    void *arg;

    struct loaded_rows {
        struct tally rows;
        int64_t expired;  /* older than the time to live */
        int64_t withheld; /* not admitted */
    } counts;
};

/* Adds the rows that the store lacks. A data directory that had no engine yet keeps the one that
 * was filled. */
int dump_load(struct dump_loading *loading, struct error *err);

#endif
