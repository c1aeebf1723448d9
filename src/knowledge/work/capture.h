/* Keeps what Claude Code's plan mode produces as notes: the plan, and what its subagents found. */
#ifndef TMA1_KNOWLEDGE_WORK_CAPTURE_H
#define TMA1_KNOWLEDGE_WORK_CAPTURE_H

#include "../parts.h"

void capture_see_hook(struct corpus *corpus, const struct seen_hook *hook);
/* After a plan's first version, appends what is already known about its subject. */
void capture_say(struct corpus *corpus, const struct seen_hook *hook, struct buf *lines);

#endif
