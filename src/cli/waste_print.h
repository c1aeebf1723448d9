/* The reply of /api/waste for people. Each is the `describe` of a report_request. */
#ifndef TMA1_CLI_WASTE_PRINT_H
#define TMA1_CLI_WASTE_PRINT_H

#include "tma1/base/json.h"

void waste_print_findings(struct buf *out, struct span report, const void *unused);
void waste_print_growth(struct buf *out, struct span report, const void *unused);

#endif
