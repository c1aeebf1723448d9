/* What an export held, and what an import did, for people. */
#ifndef TMA1_CLI_ARCHIVE_PRINT_H
#define TMA1_CLI_ARCHIVE_PRINT_H

#include "tma1/base/json.h"
#include "tma1/cli/command.h"

void export_describe(struct buf *out, struct span result);
void import_describe(struct buf *out, struct span result);
/* Prints the description, or with the flag --json the result itself. */
int archive_print(const struct invocation *invocation, struct str result,
                  void (*describe)(struct buf *out, struct span result), struct error *err);

#endif
