/* All that can be asked of the knowledge layer is an operation. Each is described once: its route,
 * the checking of its arguments and, for a tool, its entry in tools/list come from that. */
#ifndef TMA1_KNOWLEDGE_OPERATION_H
#define TMA1_KNOWLEDGE_OPERATION_H

#include "tma1/config/knowledge.h"
#include "tma1/knowledge/arguments.h"

struct errand;

struct operation {
    const char *name;
    /* On the worker, in a transaction; see errand.h. */
    int (*run)(struct errand *errand);
    bool writes;          /* it takes POST, not GET, and puts knowledge.db on disk */
    enum feature feature; /* while that is off it is refused, and no tool */
    const char *tool;     /* two sentences at most; NULL for what only the owner may ask */
    struct parameter parameters[PARAMETERS_MAX + 1]; /* up to the first without a name */
    bool only_adds; /* it writes, but replaces and deletes nothing, so a client need not ask */
};

/* NULL when there is none. Any thread. */
const struct operation *operation_named(struct str name);
/* NULL past the last. */
const struct operation *operation_at(size_t index);
/* Fails with the code EINVAL while its feature is off. */
int operation_check_feature(const struct operation *operation,
                            const struct knowledge_config *settings, struct error *err);

#endif
