/* The rows of "reports/waste#calls" and "#tools" as parts of an audit. */
#ifndef TMA1_REPORTS_WASTE_ROWS_H
#define TMA1_REPORTS_WASTE_ROWS_H

#include "tma1/base/json.h"
#include "tma1/reports/audit.h"
#include "tma1/reports/filter.h"

/* Every row begins with its agent and its session. */
#define WASTE_ROW_MAX_CELLS 18

/* Their texts are in `arena`, or borrowed from the cells. */
struct audit_call waste_row_call(struct arena *arena, const struct span cells[],
                                 const struct filter *filter);
struct audit_tool waste_row_tool(struct arena *arena, const struct span cells[]);

#endif
