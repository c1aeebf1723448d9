/* The parts into which the commits report divides the spend. */
#ifndef TMA1_REPORTS_BLAME_SHARES_H
#define TMA1_REPORTS_BLAME_SHARES_H

#include "fates.h"

#include "tma1/reports/commits.h"
#include "tma1/reports/usage.h"

struct session_share {
    struct str id;
    struct str agent;
    int64_t measures[USAGE_MEASURE_COUNT];
};

/* The spend behind one commit, or with one shortfall. */
struct share {
    struct revision commit; /* these two are empty for a shortfall */
    struct str project_root;
    int64_t measures[USAGE_MEASURE_COUNT];
    struct map sessions; /* by id */
};

/* A zeroed one is empty. */
struct shares {
    struct arena arena;
    struct map commits; /* by project root and id */
    struct share shortfalls[SHORT_COUNT];
    struct writer unreadable; /* an object for each repository that git refused */
    bool lacks_older_edits;
};

/* Copies what it keeps. */
struct share *shares_of_commit(struct shares *shares, struct str root,
                               const struct revision *commit);
void shares_add(struct shares *shares, struct share *share, const struct session_share *call);
/* `titles` answers reports/usage#titles. */
void shares_write(struct shares *shares, const struct commits_question *question, struct str titles,
                  struct writer *out);
void shares_release(struct shares *shares);

#endif
