/* Reads one transcript into the merger, a slice at a time, and keeps its place in the ledger.
 *
 * Each file is read twice, with a position for each: first for its calls alone, so that totals
 * are right early, then for everything. */
#ifndef TMA1_INGEST_READING_H
#define TMA1_INGEST_READING_H

#include "merge/merger.h"
#include "tail.h"

#include "tma1/agents/agent.h"

/* The values are stored. */
enum pass {
    PASS_NUMBERS,
    PASS_TEXT,
    PASS_COUNT,
};

struct position {
    struct tail_mark mark;
    int64_t is_at_end; /* of the file as mark.stamp describes it */
    int64_t reader_version;
    int64_t created_ms;
    int64_t skipped_lines;
    struct str state; /* the decoder's, with its runs of zeros packed */
};

extern const struct fields position_fields;

/* Zeroed when the ledger has none. */
void position_load(struct merger *merger, const char *path, enum pass pass,
                   struct position *position);
void position_save(struct ledger *ledger, const struct agent *agent, const char *path,
                   enum pass pass, const struct position *position);

struct reading;

/* Called with each line's records, after they were merged. */
typedef void (*records_seen)(const struct records *records, void *arg);

/* NULL on failure; the code is ENOENT for a file that is gone. */
struct reading *reading_open(struct merger *merger, const struct agent *agent, const char *path,
                             enum pass pass, struct error *err);
void reading_close(struct reading *reading);
/* Of the file as it was when opened, and as it lies on disk. */
int64_t reading_bytes_left(const struct reading *reading);

/* The records of some consecutive lines. A zeroed one is empty. */
struct portion {
    struct records records; /* holds them all, and lists none */
    struct line_records {
        struct record *first;
        struct record *last;
    } * lines;
    size_t count;
    size_t capacity;
    int64_t bytes; /* of all lines that were read */
    bool is_last;  /* the file or the budget ended, or reading failed */
    bool failed;
    struct error failure;
};

void portion_release(struct portion *portion);
/* Replaces `portion` by the next lines, and takes their cost off `*budget`, which is above 0.
 * It leaves the merger alone, so it may run on another thread than reading_merge. */
void reading_decode(struct reading *reading, int64_t *budget, struct portion *portion);
/* After the last portion it saves the position, also of a failed one. `seen` may be NULL. */
void reading_merge(struct reading *reading, const struct portion *portion, records_seen seen,
                   void *arg);
const struct position *reading_position(const struct reading *reading);

#endif
