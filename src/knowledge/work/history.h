/* What git's history says of a session's work. It only reads. */
#ifndef TMA1_KNOWLEDGE_WORK_HISTORY_H
#define TMA1_KNOWLEDGE_WORK_HISTORY_H

#include "../visit.h"

/* If that step ran `git commit` with success, adds what it made to `step_commits`. */
void history_see_step(struct corpus *corpus, const struct visit *visit, struct str tool_id);
bool history_has_commit(struct corpus *corpus, struct str folder, struct str commit);

#endif
