/* One request for an operation, from its arrival to its answer.
 *
 * The operation's `run` reads `arguments` and writes members into `out`, whose object is opened and
 * closed for it. On -1 it has set `err`, with a cause, a remedy and a code of knowledge.h, and its
 * changes to the database are rolled back. */
#ifndef TMA1_KNOWLEDGE_ERRAND_H
#define TMA1_KNOWLEDGE_ERRAND_H

#include "service.h"
#include "visit.h"

struct errand {
    struct corpus *corpus; /* only while it is on the worker */
    struct asker asker;
    struct visit visit; /* its `session` is empty when the asker has none */
    struct arguments arguments;
    struct writer out;
    struct error err;

    /* Set by `run`: commit even on -1, as when a file has already been written. */
    bool keeps_changes;
    /* Set by `run` when more is to come, such as a request to a provider. After the commit this
     * runs on the loop, and leads to errand_resume. */
    void (*then)(struct errand *errand);
    void *context; /* the operation's own, in the arena */

    struct chore chore; /* its arena lives as long as the errand */
    int (*step)(struct errand *errand);
    int rc;
    struct step_batch *earlier_steps;
    bool has_recalled; /* it has fetched those */
    knowledge_answered answered;
    void *arg;
};

/* Loop thread: runs `step` on the worker, as `run` was. */
void errand_resume(struct errand *errand, int (*step)(struct errand *errand));
/* Worker: arranges for `step` to run once others have had the worker. When the daemon is stopping
 * the request fails instead, so it must not have written anything that it has yet to report. */
void errand_yield(struct errand *errand, int (*step)(struct errand *errand));
/* Worker: lets another operation answer, with other arguments. */
int errand_forward(struct errand *errand, const char *operation, struct span arguments);

/* The project that the request is about: the one it names, else its session's or folder's, else the
 * only one with recent sessions. Failing that a read is global, and a write is refused. */
int errand_scope_to_read(struct errand *errand, struct str *project);
/* Also creates the project, and marks it as written to. */
int errand_scope_to_write(struct errand *errand, struct str *project);
/* True when the owner names no project, and is in none: a listing then covers all projects. */
bool errand_wants_all_projects(const struct errand *errand);
/* The same for a statement: the project, or NULL for all. */
int errand_scope_to_list(struct errand *errand, struct db_arg *scope);

#endif
