/* The stages of a story. */
#ifndef TMA1_REPORTS_SESSIONS_PARTS_H
#define TMA1_REPORTS_SESSIONS_PARTS_H

#include "tma1/reports/audit.h"
#include "tma1/reports/story.h"

/* The start of `text` on one line, in `arena`. */
struct str story_line(struct arena *arena, struct str text);
/* One line that says what a tool was asked to do. Paths within `cwd` are relative. */
struct str story_summary(struct arena *arena, const struct step_tool *tool, struct str cwd);

/* Fills in turns, threads and models, and places each step and call in them. */
void story_divide(struct story *story);
void story_count_files(struct story *story);
/* Needs the threads. */
void story_explain_costs(struct story *story, const struct prices *prices);

#endif
