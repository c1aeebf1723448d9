/* How far back the commands that read stored text look. */
#ifndef TMA1_CLI_LOOKBACK_H
#define TMA1_CLI_LOOKBACK_H

#include "tma1/cli/command.h"

#define LAST_HELP "only this far back, such as 12h or 30d"

/* Reads --last and --since. Gives 0 when neither limits it. */
int lookback_ms(const struct invocation *invocation, int64_t *age_ms, struct error *err);
/* For an empty result: appends a line that says how long text is kept, unless that is for ever. */
void lookback_add_expiry(struct buf *out);

#endif
