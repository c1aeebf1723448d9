/* What to say to a session at one of its hooks. A finding is used up only here, and only by being
 * put into the answer. It needs no loop, so stored history can be answered too. */
#ifndef TMA1_PERCEPTION_ANSWER_H
#define TMA1_PERCEPTION_ANSWER_H

#include "rules.h"

enum occasion {
    OCCASION_NONE,
    OCCASION_START,   /* of a session that has no history */
    OCCASION_RETURN,  /* after a resume, a fork or a compaction */
    OCCASION_COMPACT, /* the answer goes to the summariser */
    OCCASION_PROMPT,
    OCCASION_BEFORE_EDIT,
    OCCASION_AFTER_TOOL,
    OCCASION_STOP, /* an answer blocks it */
};

struct emission {
    const struct working_set *set;
    const struct finding *finding;
    enum channel channel; /* the one it went by */
    moment at;
    moment first_at;
};

struct question {
    enum occasion occasion;
    struct str agent_id;     /* the thread that asks */
    const struct step *step; /* the edit, for OCCASION_BEFORE_EDIT */
    void (*emit)(const struct emission *emission, void *arg);
    void *arg;
};

/* Appends the answer, if there is one, and notes it in `told`, which is that of the scene's
 * session. Returns whether `told` changed. */
bool answer_add(struct buf *out, struct scene scene, const struct question *question,
                struct told *told);

#endif
