/* What ingest knows of each agent's files. */
#ifndef TMA1_INGEST_SOURCES_H
#define TMA1_INGEST_SOURCES_H

#include "tma1/ingest/ingest.h"

/* A folder that is looked in. Those of Linux and of macOS are both looked in on either. */
struct source_place {
    const char *path;
    bool exists;
};

struct source {
    const char *agent; /* the agent_source */
    const struct source_place *places;
    size_t place_count;
    int64_t files;         /* transcripts and databases found */
    int64_t files_pending; /* changed, and not yet read to their end */
    int64_t newest_ms;     /* when one was last modified; 0 without files */
    int64_t skipped_lines; /* lines and rows that could not be read */
    /* Files that are unreadable, locked, corrupt or of an unknown version, and a sentence about
     * the first by path, or "". It lasts until that file is read. The warnings of ingest_status
     * sum up the same files in one line, which holds " not counted: cannot read ". */
    int64_t problem_files;
    const char *problem;
};

/* `sources` is borrowed for the call, and has each agent that keeps files, found or not. */
typedef void (*sources_done)(const struct source *sources, size_t count, void *arg);

/* Loop thread only. `done` runs exactly once, and never before this returns. It tells what the last
 * scan found, so call ingest_sync first for the state of the disk now. Not after ingest_close. */
void ingest_sources(struct ingest *ingest, sources_done done, void *arg);

/* For commands, which need no daemon for these two. Both block. */

/* Scans the disk, and calls `done` before it returns. No file is read, so none has a problem, and
 * skipped lines are those that the ledger remembers. */
void sources_survey(const struct config *config, sources_done done, void *arg);
/* Appends each place that exists, and a newline. */
void sources_add_places(struct buf *out, const char *home);

#endif
