/* The working sets of the recent sessions. A zeroed one is empty. */
#ifndef TMA1_PERCEPTION_ROSTER_H
#define TMA1_PERCEPTION_ROSTER_H

#include "working_set.h"

#define ROSTER_MAX 256

struct roster {
    struct working_set *sets[ROSTER_MAX];
    size_t count;
};

void roster_release(struct roster *roster);
/* An empty `agent_source` is any agent. NULL when there is none. */
struct working_set *roster_find(const struct roster *roster, struct str agent_source,
                                struct str id);
/* Finds or adds one. Adding frees those unused for NEWS_SPAN_MS, and if need be the least recent.
 */
struct working_set *roster_get(struct roster *roster, struct str agent_source, struct str id,
                               int64_t now_ms);
/* Frees the sets of that id, of any agent. */
void roster_remove(struct roster *roster, struct str id);

struct roster_wish {
    struct str agent_source; /* empty for any */
    struct str folder;
    struct str tree; /* around the folder; may be empty */
    const struct working_set *other_than;
};

/* The session last active in the folder within NEWS_SPAN_MS, else the last in its tree, or NULL. */
struct working_set *roster_latest(const struct roster *roster, const struct roster_wish *wish,
                                  int64_t now_ms);

#endif
