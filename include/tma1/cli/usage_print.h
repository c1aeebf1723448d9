/* A usage report, given as its JSON, in the forms that `tma1 usage` prints. */
#ifndef TMA1_CLI_USAGE_PRINT_H
#define TMA1_CLI_USAGE_PRINT_H

#include "tma1/base/json.h"
#include "tma1/reports/usage_query.h"

/* `prices_path` is where a note tells the user to price unknown models. */
void usage_print_table(struct buf *out, const struct usage_query *query, struct span report,
                       size_t width, const char *prices_path);
void usage_print_csv(struct buf *out, const struct usage_query *query, struct span report);

#endif
