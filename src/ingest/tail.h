/* Reads the lines of a growing file of JSON lines, in bounded memory, from where it left off. */
#ifndef TMA1_INGEST_TAIL_H
#define TMA1_INGEST_TAIL_H

#include "tma1/base/fs.h"

#define TAIL_LINE_MAX ((size_t)32 * 1024 * 1024)

/* A zeroed mark is the start of any file. */
struct tail_mark {
    struct stamp stamp; /* when it was opened */
    int64_t offset;     /* after the last line that was taken */
    int64_t sample;     /* a hash of the first bytes and of those before the offset */
    int64_t in_long_line;
};

enum tail_result {
    TAIL_LINE,
    TAIL_TOO_LONG, /* a line is being left out */
    TAIL_END,      /* for now; what remains is an unfinished line */
    TAIL_ERROR,
};

struct tail;

/* A name that ends in ".zst" is inflated. When the file is no longer the one that `mark` was
 * taken in, `*mark` is zeroed and reading starts over. NULL on failure. */
struct tail *tail_open(const char *path, struct tail_mark *mark, struct error *err);
void tail_close(struct tail *tail);
/* `line` has no line break, and is valid until the next call. `offset` is where it starts. */
enum tail_result tail_next(struct tail *tail, struct str *line, int64_t *offset, struct error *err);
struct tail_mark tail_mark(struct tail *tail);
/* On disk, when it was opened. */
int64_t tail_size(const struct tail *tail);
/* A time by which the file existed: its birth, or its last line's time stamp if that is earlier,
 * as after a copy. */
int64_t tail_created_ms(struct tail *tail);

#endif
