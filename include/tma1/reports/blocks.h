/* The windows of a plan's limits: those an agent reported, and estimates for the calls outside
 * them. docs/reference/budgets.md has the rules and the JSON. Any thread, one at a time. */
#ifndef TMA1_REPORTS_BLOCKS_H
#define TMA1_REPORTS_BLOCKS_H

#include "tma1/base/clock.h"
#include "tma1/base/json_writer.h"
#include "tma1/reports/usage.h"

#define BLOCK_QUARTER_MS (15 * MS_PER_MINUTE)
#define FIVE_HOURS_MINUTES 300
#define WEEK_MINUTES 10080
#define BLOCK_MEASURES (USAGE_UNPRICED_CALLS + 1)

struct limit_window {
    struct str agent_source;
    int64_t minutes;
    int64_t start_ms;
    int64_t end_ms; /* not included; before its full length when a reported one begins there */
    int64_t first_call_ms;
    int64_t sums[BLOCK_MEASURES];

    /* Of a reported one. An estimate has no name. */
    struct str name;
    struct str plan;
    double used_percent;
    int64_t reported_ms;
};

/* Set the first two members and zero the rest. Then call the functions in their order here. */
struct blocks {
    struct arena *arena; /* holds the texts */
    int64_t now_ms;
    struct limit_window *windows;
    size_t count;
    size_t capacity;
};

/* Takes the reply to reports/blocks#reports. */
void blocks_add_reports(struct blocks *blocks, struct str reports);
/* Appends the comma list of quarter hours whose calls are needed one by one, and returns the first
 * instant of the earliest. That of `now_ms` is always among them. */
int64_t blocks_add_cut_quarters(const struct blocks *blocks, struct buf *list);
/* Takes the replies to #quarters and #calls, and adds the estimates. */
void blocks_add_usage(struct blocks *blocks, struct str quarters, struct str calls);
/* Writes the windows that end after `from_ms`, oldest first. */
void blocks_write(struct writer *out, struct blocks *blocks, int64_t from_ms);
void blocks_release(struct blocks *blocks);

#endif
