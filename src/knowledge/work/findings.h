/* What a session leaves for the next: its own words, else its last message, and in any case what it
 * was seen to do. A session gets its row with its first edit or test run, so that a crash loses
 * nothing; the evidence is gathered when somebody wants it. */
#ifndef TMA1_KNOWLEDGE_WORK_FINDINGS_H
#define TMA1_KNOWLEDGE_WORK_FINDINGS_H

#include "../parts.h"

/* Puts `text` before whatever the session has given so far. */
void finding_give(struct corpus *corpus, const struct visit *visit, struct str project,
                  struct str text);
/* The session's evidence, up to date. Absent when it has no finding. */
struct span finding_evidence(struct corpus *corpus, struct str session);
/* Brings all evidence up to date. */
void findings_catch_up(struct corpus *corpus);

void findings_see_hook(struct corpus *corpus, const struct seen_hook *hook);
void findings_see_step(struct corpus *corpus, const struct visit *visit, struct str tool_id);

#endif
