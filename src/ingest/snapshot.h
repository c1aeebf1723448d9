/* Reads a file that changes in place, a document or a database, into the merger.
 *
 * Such a file has no position. Instead the ledger keeps marks, hashes of the version of each row
 * and message that was taken, and whatever still has its mark is passed over. So a slice starts
 * from the top, and nothing is held open between two. */
#ifndef TMA1_INGEST_SNAPSHOT_H
#define TMA1_INGEST_SNAPSHOT_H

#include "reading.h"

/* Set the first part and call snapshot_take. */
struct snapshot {
    struct merger *merger;
    const struct agent *agent;
    const char *path;
    enum pass pass;
    int64_t budget;  /* bytes; reduced by what was read */
    bool is_patient; /* waits a moment for a writer to finish */
    records_seen seen;
    void *seen_arg;

    struct position position; /* the result; is_at_end is false when the budget ran out */
    struct transcript file;
    struct records records;
    struct buf marks; /* to be set along with the records */
};

/* On failure nothing is taken, unless a database is damaged only further on. The code is ENOENT
 * for a file that is gone, and EBUSY for one that is locked or keeps being overwritten. */
int snapshot_take(struct snapshot *snapshot, struct error *err);
/* The file is gone. */
void snapshot_forget(struct ledger *ledger, const char *path);
/* A database's stamp also covers its write-ahead log. */
struct stamp snapshot_stamp(const struct agent *agent, const char *path, const struct stat *info);

/* For snapshot_rows.c. A subject is the hash of a row's identity. */
bool snapshot_has_mark(struct snapshot *snapshot, struct hash subject, struct str version);
void snapshot_add_mark(struct snapshot *snapshot, struct hash subject, struct str version);
/* Fills `records` and `marks` from a database. */
int snapshot_read_rows(struct snapshot *snapshot, struct error *err);

#endif
