/* Calls, tokens and cost, grouped as asked. docs/reference/usage.md has this report's JSON. */
#ifndef TMA1_REPORTS_USAGE_H
#define TMA1_REPORTS_USAGE_H

#include "tma1/reports/usage_query.h"
#include "tma1/store/store.h"

/* The texts that follow a key whose values are ids. */
enum usage_label {
    USAGE_TITLE,
    USAGE_SUBAGENT_TYPE,
    USAGE_SUBAGENT_TASK,
    USAGE_LABEL_COUNT,
};

extern const struct usage_labelling {
    enum usage_key key;
    const char *name;
} usage_labels[USAGE_LABEL_COUNT];

enum usage_measure {
    USAGE_CALLS,
    USAGE_INPUT,
    USAGE_OUTPUT,
    USAGE_REASONING,
    USAGE_CACHE_READ,
    USAGE_CACHE_WRITE,
    USAGE_COST,
    USAGE_UNPRICED_CALLS,
    USAGE_UNCOUNTED_CALLS, /* in JSON only, and left out at 0 */
    USAGE_MEASURE_COUNT,
};

extern const char *const usage_measure_names[USAGE_MEASURE_COUNT];

/* Appends them as members of a JSON object, with null for what is unknown. Any thread. */
void usage_add_measures(struct buf *out, const int64_t measures[]);

/* Both are borrowed. `err` is NULL on success; its code is EAGAIN when the store is not ready. */
typedef void (*usage_done)(struct str json, const struct error *err, void *arg);

/* Takes `*query` and leaves it empty. `done` runs exactly once, and never before this returns.
 * Loop thread only. */
void usage_report(struct store *store, struct usage_query *query, usage_done done, void *arg);

#endif
