/* The journal of hooks, `<data>/journal/<number>.log`. The loop appends to it, so that no import
 * delays a hook; the worker reads it, and deletes each segment that it has finished with.
 * Reading a hook again is harmless, so no position outlives the daemon. */
#ifndef TMA1_INGEST_JOURNAL_H
#define TMA1_INGEST_JOURNAL_H

#include "tma1/base/envelope.h"
#include "tma1/base/error.h"

struct journal_mark {
    int64_t segment;
    int64_t offset;
};

bool journal_mark_before(struct journal_mark a, struct journal_mark b);

/* The writing end. */
struct journal {
    char *directory;
    int fd; /* -1 until the segment has its first hook */
    struct journal_mark end;
    int64_t bytes; /* on disk; the owner subtracts what the reader deletes */
    int64_t max_bytes;
};

/* Sets `*start` to the oldest hook that an earlier run left. */
int journal_open(struct journal *journal, const char *directory, int64_t max_bytes,
                 struct journal_mark *start, struct error *err);
void journal_close(struct journal *journal);
int journal_append(struct journal *journal, const struct envelope *hook, struct error *err);
/* Starts a new segment, so that the present one can be deleted once it has been read. */
void journal_seal(struct journal *journal);

struct journal_reading {
    const char *directory;
    struct journal_mark at;
    void (*take)(const struct envelope *hook, void *arg);
    void *arg;
    int64_t taken;
    int64_t damaged; /* entries that could not be read */
};

/* Reads about a megabyte, not past `end`, and moves `at`. */
int journal_read(struct journal_reading *reading, struct journal_mark end, struct error *err);
/* Deletes the segments from `first` up to but not including `last`. Returns the bytes freed. */
int64_t journal_delete(const char *directory, int64_t first, int64_t last);

#endif
