/* What a session, or a subagent, is told as it starts. */
#ifndef TMA1_KNOWLEDGE_BRIEFING_BRIEFING_H
#define TMA1_KNOWLEDGE_BRIEFING_BRIEFING_H

#include "layout.h"
#include "picks.h"

struct briefing {
    const struct visit *visit; /* its session may be empty */
    struct str project;
    struct room room;
    bool is_logged; /* each record in it is logged as briefed */
};

/* Both append whole lines, and none when there is nothing to tell. */
void briefing_add(struct buf *out, struct corpus *corpus, const struct briefing *briefing);
/* The constraints, and other memories that match the subagent's prompt. */
void briefing_add_for_subagent(struct buf *out, struct corpus *corpus,
                               const struct briefing *briefing, struct str prompt);

#endif
