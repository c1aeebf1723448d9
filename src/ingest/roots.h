/* The folders in which agents keep their transcripts. They never change, so any thread reads them.
 */
#ifndef TMA1_INGEST_ROOTS_H
#define TMA1_INGEST_ROOTS_H

#include "tma1/agents/agent.h"

struct root {
    char *path; /* it need not exist */
    const struct agent *agent;
    const char *folders; /* as in struct agent_root */
    char *only_file;     /* a name, or NULL */
};

struct roots {
    struct root *items;
    size_t count;
};

/* Reads each agent's own variables. */
struct roots roots_find(const char *home);
void roots_release(struct roots *roots);
/* The nearest root at or above `path`, or NULL. */
const struct root *roots_holding(const struct roots *roots, struct str path);
/* True for a folder at or below the root that may hold, or lead to, the agent's files. */
bool root_enters(const struct root *root, struct str folder);
/* True when some root is at or below `path`. */
bool roots_below(const struct roots *roots, struct str path);

#endif
