/* Keeps the budgets in a daemon. It sums what was spent after the store has taken rows, so a hook
 * is judged from memory, and nothing runs while nothing happens. Loop thread only. */
#ifndef TMA1_BUDGET_KEEPER_H
#define TMA1_BUDGET_KEEPER_H

#include "tma1/budget/budgets.h"
#include "tma1/ingest/ingest.h"

struct keeper;

/* Borrows all of its arguments. Reads its two files before it returns. */
struct keeper *keeper_start(uv_loop_t *loop, const struct config *config, struct store *store,
                            struct ingest *ingest);
/* It is freed once what it has begun is over. Close it before the ingest is flushed. */
void keeper_close(struct keeper *keeper);

enum keeper_action {
    KEEPER_LIST,
    KEEPER_SET,
    KEEPER_UNSET,
};

/* Both are borrowed. On failure `status` is the HTTP status that suits it. */
typedef void (*keeper_done)(struct str json, const struct error *failure, int status, void *arg);

/* Reads the file again, and applies the action to it. `done` runs exactly once, later, with the
 * budgets; for KEEPER_LIST also with what was spent in the periods that hold `at_ms`, or that hold
 * the present if that is 0. `budget` is copied, and is NULL for KEEPER_LIST. */
void keeper_ask(struct keeper *keeper, enum keeper_action action, const struct budget *budget,
                int64_t at_ms, keeper_done done, void *arg);

struct spender {
    struct str agent_source;
    struct str session_id;
    struct str cwd;
    struct str project_root; /* empty when it is not known */
};

bool keeper_has_budgets(const struct keeper *keeper);
/* Appends a line for each hard budget that is spent, saying how to lift it. */
void keeper_add_stop(struct buf *out, const struct keeper *keeper, const struct spender *spender);
/* Appends a line for each threshold of which the session has not been told. That uses them up. */
void keeper_add_notices(struct buf *out, struct keeper *keeper, const struct spender *spender);

#endif
