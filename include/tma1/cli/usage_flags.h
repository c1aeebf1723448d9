/* The flags that choose calls, as `tma1 usage` takes them. */
#ifndef TMA1_CLI_USAGE_FLAGS_H
#define TMA1_CLI_USAGE_FLAGS_H

#include "tma1/cli/command.h"
#include "tma1/reports/usage_query.h"

/* clang-format off */
#define USAGE_FILTER_FLAGS \
    {"since", "DATE", SINCE_HELP}, \
    {"until", "DATE", "the last local day"}, \
    {"timezone", "ZONE", "Europe/Paris, UTC or +05:30 (default: yours)"}, \
    {"agent", "NAMES", "only these agents, such as claude,codex"}, \
    {"project", "PROJECT", "only this project: a name, or a path such as ."}, \
    {"model", "IDS", "only these models"}
/* clang-format on */

/* Checks them, so that a mistake is reported before any history is read, and appends them to
 * `form`. `by` is the list of keys, or NULL. */
int usage_flags_read(const struct invocation *invocation, const char *by, struct usage_query *query,
                     struct buf *form, struct error *err);

#endif
