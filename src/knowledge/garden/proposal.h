/* What the gardener proposes. It changes nothing else by itself. */
#ifndef TMA1_KNOWLEDGE_GARDEN_PROPOSAL_H
#define TMA1_KNOWLEDGE_GARDEN_PROPOSAL_H

#include "../visit.h"

enum action {
    ACTION_ARCHIVE,
    ACTION_SUPERSEDE,
    ACTION_VERIFY, /* the owner finds it still true */
    ACTION_OPEN_TASK,
    ACTION_WRITE_GOTCHA,
    ACTION_MERGE_PLAN,
    ACTION_SHIP_PLAN,
    ACTION_ABANDON_PLAN,
    ACTION_COUNT,
};

/* Ends with NULL. */
extern const char *const action_names[ACTION_COUNT + 1];

/* The members are the columns of `proposals`. */
struct proposal {
    struct str project;
    struct str key;
    struct str item;
    struct str summary;
    struct str body;
    struct str evidence;
    struct str mark;
    struct str other;
    enum action action;

    /* Of one that is stored. */
    struct str id;
    struct str kind;
    struct str status;
    struct str result;
    struct str undo;
};

/* One pass under way. */
struct pass {
    struct corpus *corpus;
    const char *kind;
    size_t room; /* for new proposals */
};

/* Makes it pending, unless its key is hidden, or was dismissed or applied on evidence as good. */
void propose(struct pass *pass, const struct proposal *proposal);
/* Withdraws the pending proposals of that kind which the pass did not make again. */
void pass_finish(const struct pass *pass);

/* The code is ENOENT when there is none. */
int proposal_find(struct corpus *corpus, struct str id, struct proposal *proposal,
                  struct error *err);
/* Stores a new status, with its `result` and `undo`, and logs `event`. */
void proposal_decide(struct corpus *corpus, const struct visit *by, const struct proposal *proposal,
                     const char *status, const char *event);

/* actions.c: both go through the ordinary ways of writing, and fail when their target is gone or
 * has changed. The first sets `result` and `undo`. */
int proposal_apply(struct corpus *corpus, const struct visit *by, struct proposal *proposal,
                   struct error *err);
int proposal_undo(struct corpus *corpus, const struct visit *by, const struct proposal *proposal,
                  struct error *err);

#endif
