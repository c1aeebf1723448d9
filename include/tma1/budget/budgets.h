/* The user's budgets, and the file that keeps them. Any thread; what reads a file blocks. */
#ifndef TMA1_BUDGET_BUDGETS_H
#define TMA1_BUDGET_BUDGETS_H

#include "tma1/base/json_writer.h"
#include "tma1/reports/zone.h"

#define BUDGETS_FILE "budgets.json"
#define BUDGETS_MAX 64

enum period {
    PERIOD_SESSION,
    PERIOD_DAY,
    PERIOD_WEEK, /* from Monday */
    PERIOD_MONTH,
    PERIOD_COUNT,
};

extern const char *const period_names[PERIOD_COUNT];

/* There is one at most for each period and project. */
struct budget {
    enum period period;
    int64_t limit;      /* billionths of a dollar */
    struct str project; /* an absolute folder, followed by a NUL; empty for every project */
    struct str zone_name;
    bool is_hard;
    struct zone *zone; /* of one in a list */
};

/* A zeroed one is empty. */
struct budgets {
    struct budget items[BUDGETS_MAX];
    size_t count;
    struct arena arena;
};

int period_parse(struct str name, enum period *period, struct error *err);
/* Reads dollars, such as 20, 7.50 or $5, exactly. */
int budget_parse_amount(struct str text, int64_t *billionths, struct error *err);
/* "$7.50", with more decimals only where `is_exact` and it has them. */
void budget_add_amount(struct buf *out, int64_t billionths, bool is_exact);
/* Reads `period` and `project`, and with `whole` also `usd`, `hard` and `timezone`. */
int budget_read(struct budget *budget, struct span object, bool whole, struct arena *arena,
                struct error *err);
/* Writes those members into an open object. */
void budget_write(struct writer *out, const struct budget *budget);
/* The local day, week or month that holds `at_ms`. */
void budget_bounds(const struct budget *budget, int64_t at_ms, int64_t *from_ms,
                   int64_t *before_ms);

/* A missing or blank file holds none. Release the list after a failure too. */
int budgets_load(struct budgets *budgets, const char *path, struct error *err);
int budgets_save(const struct budgets *budgets, const char *path, struct error *err);
/* Copies `budget`, in place of any with its period and project. */
int budgets_put(struct budgets *budgets, const struct budget *budget, struct error *err);
/* Here the project may also be a name. The code is ENOENT when there is no such budget. */
int budgets_remove(struct budgets *budgets, const struct budget *budget, struct error *err);
void budgets_release(struct budgets *budgets);

#endif
