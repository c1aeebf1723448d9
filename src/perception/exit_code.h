/* Some agents' hooks do not say how a command ended, although their transcript already does. */
#ifndef TMA1_PERCEPTION_EXIT_CODE_H
#define TMA1_PERCEPTION_EXIT_CODE_H

#include "tma1/agents/agent.h"

/* True when `tool` ends a check without an exit code, and `path` is a transcript to look in. */
bool exit_code_is_wanted(const struct record *tool, struct str path);
/* Reads the end of the transcript, and completes `tool` from its last word on that call. Returns
 * false when it has no exit code. `path` is followed by a NUL. Blocking. */
bool exit_code_find(struct record *tool, struct str path);

#endif
