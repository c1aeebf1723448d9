/* A session's latest runs of checks, and which of their failures a later pass has ended. */
#ifndef TMA1_PERCEPTION_RUNS_H
#define TMA1_PERCEPTION_RUNS_H

#include "moment.h"
#include "tma1/perception/check.h"

#define RUNS_KEPT 64

/* An error line or the name of a failed test. */
struct symptom {
    uint64_t hash; /* the same when it moves to another line */
    struct str text;
    bool is_test;
};

/* A file that an error names. */
struct error_place {
    struct str path;    /* any number of its last parts */
    uint64_t base_hash; /* of the last */
    struct str line;    /* may be empty */
};

struct run {
    struct arena arena; /* holds its texts */
    size_t step;        /* the index of its tool call */
    moment at;          /* when it ended */
    int64_t edits_before;
    struct str agent_id;
    struct check check;
    enum check_result result;
    bool is_cleared;

    /* Of a failure. */
    struct str error_line;
    struct symptom *symptoms;
    size_t symptom_count;
    struct error_place *places;
    size_t place_count;
};

/* A zeroed one is empty. */
struct runs {
    struct run *items[RUNS_KEPT]; /* oldest first */
    size_t count;
};

void runs_release(struct runs *runs);
/* Adds the end of a shell call that started in `cwd`, or corrects it. `place` gives its step, time
 * and edits. Returns the run until the next call, or NULL when it is no check or is older than all
 * that are kept. */
const struct run *runs_see(struct runs *runs, const struct record *tool, struct str cwd,
                           const struct run *place);

/* False when the same command has passed or failed since. */
bool runs_is_latest(const struct runs *runs, size_t index);

static inline bool run_still_fails(const struct run *run)
{
    return run->result == CHECK_FAILED && !run->is_cleared;
}

#endif
