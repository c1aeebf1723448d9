/* Memories that are brought up in mid-session, each once in a context window. All of these append
 * whole lines, and earn the memory utility. */
#ifndef TMA1_KNOWLEDGE_BRIEFING_REMINDERS_H
#define TMA1_KNOWLEDGE_BRIEFING_REMINDERS_H

#include "../parts.h"

/* Those that match a prompt. */
void reminders_add_for_prompt(struct buf *out, struct corpus *corpus, const struct seen_hook *hook);
/* The gotchas and constraints that cite a file which the hook's tool has touched. */
void reminders_add_for_files(struct buf *out, struct corpus *corpus, const struct seen_hook *hook);
/* The memories and failed trials that hold the error of a command that has failed since the last
 * call. A transcript may be the first to show the failure, so a step is noted when it is seen. */
void reminders_note_step(struct corpus *corpus, const struct visit *visit, struct str tool_id);
void reminders_add_for_errors(struct buf *out, struct corpus *corpus, const struct seen_hook *hook);

#endif
