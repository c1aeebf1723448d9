/* A cost, divided among the kinds of token. Any thread. */
#ifndef TMA1_REPORTS_COST_KINDS_H
#define TMA1_REPORTS_COST_KINDS_H

#include "tma1/ingest/prices.h"

enum cost_kind {
    COST_INPUT,
    COST_CACHE_READ,
    COST_CACHE_WRITE,
    COST_OUTPUT,
    COST_OTHER, /* searches, and a reported cost that no list price explains */
    COST_KIND_COUNT,
};

/* As JSON members spell them. */
extern const char *const cost_kind_names[COST_KIND_COUNT];

/* Shares out `cost`, which the agent may have reported, in the proportions of the call's list
 * prices. The parts add up to it. Returns the list price; where that is unknown or `prices` is
 * NULL it returns 0, and all is COST_OTHER. */
int64_t cost_split(const struct prices *prices, struct billable call, int64_t cost,
                   int64_t parts[COST_KIND_COUNT]);

#endif
