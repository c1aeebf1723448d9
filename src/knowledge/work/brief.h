/* What a briefing says of plans, findings and tasks. */
#ifndef TMA1_KNOWLEDGE_WORK_BRIEF_H
#define TMA1_KNOWLEDGE_WORK_BRIEF_H

#include "../visit.h"

/* Each line is flattened, has no bullet and no newline, and lives in the arena. */
struct work_lines {
    struct str *lines;
    struct str *ids; /* of what each line is about, for the event log; a plan's is "plan:<slug>" */
    size_t count;    /* at most `most` */
    int64_t total;
};

/* Plans with a step that is not closed: "plan:auth — 2/3 done, 1 claimable, 0 in flight". */
struct work_lines brief_active_plans(struct corpus *corpus, struct str project, size_t most);
/* Drafts and presented plans that were touched in the last 7 days, newest first. */
struct work_lines brief_awaited_plans(struct corpus *corpus, struct str project, size_t most);
/* What sessions other than `session` said and were seen to do, newest first. */
struct work_lines brief_findings(struct corpus *corpus, struct str project, struct str session,
                                 size_t most);
/* The ready queue without the steps of plans, oldest first: "<id> <title>". */
struct work_lines brief_ready_tasks(struct corpus *corpus, struct str project, size_t most);

#endif
