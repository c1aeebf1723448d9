/* The agents' recent tool calls that may write files, which decide who made a change. */
#ifndef TMA1_SENSORS_AUTHORS_H
#define TMA1_SENSORS_AUTHORS_H

#include "look.h"

#define AUTHOR_CALLS_MAX 512

/* A zeroed one is empty. */
struct authors {
    struct author_call *calls[AUTHOR_CALLS_MAX]; /* oldest first */
    size_t count;
    int64_t late_until_us; /* until then, a call may be told of only after its writes */
};

void authors_release(struct authors *authors);
/* `now_us` is when the records arrived. */
void authors_see(struct authors *authors, const struct records *records, int64_t now_us);

struct author_question {
    struct str tree;
    struct str path; /* empty for a change to git */
    struct interval when;
    /* The working tree that `cwd` lies in, or an empty text while that is not known. */
    struct str (*tree_of)(struct str cwd, void *arg);
    void *arg;
};

/* True when an agent's call accounts for the change. */
bool authors_made(const struct authors *authors, const struct author_question *question);

#endif
