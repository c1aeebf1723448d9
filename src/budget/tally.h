/* What has been spent against the budgets, as the store last said. Loop thread only. */
#ifndef TMA1_BUDGET_TALLY_H
#define TMA1_BUDGET_TALLY_H

#include "tma1/budget/budgets.h"
#include "tma1/ingest/ingest.h"

enum level {
    LEVEL_OK,
    LEVEL_WARNING, /* from 80% */
    LEVEL_OVER,    /* from 100% */
};

/* Of one calendar period, or of one session. */
struct tally {
    int64_t scope; /* from budget_scope */
    int64_t from_ms;
    int64_t before_ms;
    int64_t spent; /* billionths of a dollar */
    int64_t unpriced_calls;

    struct str agent_source;
    struct str session_id;
    struct str title;
    int64_t last_ms;
};

/* A zeroed one is empty. */
struct tallies {
    struct tally *items;
    size_t count;
    size_t capacity;
    struct arena arena;
};

/* Stands for what a budget counts, whatever its amount. */
int64_t budget_scope(const struct budget *budget);
enum level budget_level(const struct budget *budget, const struct tally *tally);

void tallies_add(struct tallies *tallies, struct tally tally);
void tallies_release(struct tallies *tallies);

/* Runs exactly once, at once if there are no budgets. It may take `*tallies` and leave it empty.
 * `failure` is NULL on success, else as in store/reads.h. */
typedef void (*tallies_done)(struct tallies *tallies, const struct error *failure, void *arg);
/* Reads the periods that hold `at_ms`, and the latest sessions. Borrows `budgets` for this call. */
void tallies_read(struct store *store, struct ingest *ingest, const struct budgets *budgets,
                  int64_t at_ms, tallies_done done, void *arg);

/* The reply of GET /api/budgets. */
void tallies_write(struct writer *out, const struct budgets *budgets, const struct tallies *tallies,
                   int64_t at_ms);

#endif
